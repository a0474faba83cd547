/* Chooses the changes to try, from the imports and calls that led to the failure. */
#include <stdlib.h>
#include <string.h>

#include "analysis/callers.h"
#include "analysis/cure/cure.h"
#include "analysis/doctor/spans.h"

enum {
    MOST_FINDINGS = 3,
    MOST_SUSPECTS = 3
};

const char *const cure_kind_names[] = {"finding",      "no-pythonpath", "safe-path",
                                       "other-python", "import-later",  "import-first"};
const char *const cure_result_names[] = {"untried", "works", "fails", "does-less", "unsteady"};

struct proposal {
    struct arena *arena;
    const struct analysis *analysis;
    const struct process *process;
    struct cures cures;
    const struct span **involved; /* the loads that led to the failure, innermost first */
    size_t involved_count;
    const struct span **suspects; /* the user's imports among them */
    size_t suspect_count;
};

static const struct finding *first_error(const struct findings *findings)
{
    return findings->counts[SEVERITY_ERROR] ? findings->items[0] : NULL;
}

const struct process *cure_process(const struct analysis *analysis, const struct findings *findings)
{
    const struct finding *error = first_error(findings);
    return error ? process_of(error->span) : analysis->trace->processes[0];
}

const char *cure_missing_module(const struct analysis *analysis, const struct findings *findings)
{
    const struct finding *error = first_error(findings);
    const struct module *module = error ? profile_module(&analysis->profile, error->module) : NULL;
    return module && module->state == MODULE_NOT_FOUND ? module->name : NULL;
}

static const char *absolute(const struct proposal *proposal, const char *path)
{
    return path_from(proposal->arena, arg_text_or(proposal->process->header, KEY_CWD, "/"), path);
}

static void add_suspect(struct proposal *proposal, const struct span *import)
{
    if (!file_of(import) || *file_of(import) == '<' || site_owner(import) != OWNER_USER ||
        arg_text(import->args, KEY_FUNCTION))
        return;
    for (size_t i = 0; i < proposal->suspect_count; i++)
        if (proposal->suspects[i] == import)
            return;
    ARENA_APPEND(proposal->arena, proposal->suspects, proposal->suspect_count, import);
}

static void involve(struct proposal *proposal, const struct span *span)
{
    size_t count = 0;
    struct link *links = span ? chain_to(span, &count) : NULL;
    while (count-- > 0) {
        if (links[count].module)
            ARENA_APPEND(proposal->arena, proposal->involved, proposal->involved_count,
                         links[count].module);
        if (links[count].import)
            add_suspect(proposal, links[count].import);
    }
    free(links);
}

static void involve_module(struct proposal *proposal, const char *name)
{
    const struct module *module = name ? profile_module(&proposal->analysis->profile, name) : NULL;
    if (module)
        involve(proposal, module->span);
}

static void find_involved(struct proposal *proposal, const struct findings *findings)
{
    for (size_t i = 0; i < findings->count && i < MOST_FINDINGS; i++) {
        if (findings->items[i]->severity > SEVERITY_WARNING)
            break;
        involve(proposal, findings->items[i]->span);
        involve_module(proposal, findings->items[i]->module);
    }
    const struct args *uncaught = proposal->process->uncaught;
    for (size_t i = 0; uncaught && caller_at(uncaught, i).file; i++)
        involve_module(proposal, caller_at(uncaught, i).module);
}

/* Whether one of the entries, which colons separate, supplied a module that is involved. */
static bool supplied_involved(const struct proposal *proposal, const char *entries)
{
    for (char *rest = arena_printf(proposal->arena, "%s", entries); rest;) {
        const char *folder = absolute(proposal, strsep(&rest, ":"));
        for (size_t i = 0; i < proposal->involved_count; i++) {
            const struct span *module = proposal->involved[i];
            const char *origin = origin_of(module);
            const char *below = origin ? path_below(folder, absolute(proposal, origin)) : NULL;
            if (below && text_after(below, name_head(proposal->arena, module->name)))
                return true;
        }
    }
    return false;
}

static void add(struct proposal *proposal, struct cure cure)
{
    ARENA_APPEND(proposal->arena, proposal->cures.items, proposal->cures.count, cure);
}

static void add_edit(struct proposal *proposal, enum cure_kind kind, const struct span *import,
                     struct source_change change)
{
    change.file = absolute(proposal, file_of(import));
    change.line = arg_number(import->args, KEY_LINE);
    change.module = import->name;
    void *kept = memcpy(arena_bytes(proposal->arena, sizeof change), &change, sizeof change);
    add(proposal, (struct cure){kind, true, .changes = kept, .change_count = 1});
}

static void propose_paths(struct proposal *proposal, const char *pythonpath)
{
    if (pythonpath && *pythonpath)
        add(proposal, (struct cure){CURE_NO_PYTHONPATH,
                                    .is_indicated = supplied_involved(proposal, pythonpath)});
    const struct args *path = process_path_at(proposal->process, proposal->process->end_ns);
    const struct string_list *entries = arg_list(path, KEY_PATH);
    add(proposal, (struct cure){CURE_SAFE_PATH,
                                .is_indicated = entries->count &&
                                                supplied_involved(proposal, entries->items[0])});
}

static void propose_moves(struct proposal *proposal)
{
    for (size_t i = 0; i < proposal->suspect_count && i < MOST_SUSPECTS; i++) {
        const struct span *import = proposal->suspects[i];
        add_edit(proposal, CURE_IMPORT_LATER, import, (struct source_change){.action = "later"});
        add_edit(proposal, CURE_IMPORT_LATER, import, (struct source_change){.action = "defer"});
    }
    for (size_t i = 0; i < proposal->involved_count; i++) {
        const struct span *module = proposal->involved[i], *outermost = NULL;
        if (module_state_of(module) == MODULE_LOADED || !origin_of(module))
            continue;
        for (const struct span *up = module; (up = span_enclosing(up, CATEGORY_IMPORT));)
            outermost = file_of(up) && site_owner(up) == OWNER_USER ? up : outermost;
        if (outermost)
            add_edit(proposal, CURE_IMPORT_FIRST, outermost,
                     (struct source_change){"first", .to = module->name});
        return;
    }
}

struct cures cures_propose(struct arena *arena, const struct analysis *analysis,
                           const struct findings *findings, const char *pythonpath)
{
    struct proposal proposal = {arena, analysis, .process = cure_process(analysis, findings)};
    for (size_t i = 0; i < findings->count && proposal.cures.count < MOST_FINDINGS; i++) {
        const struct finding *finding = findings->items[i];
        if (finding->severity <= SEVERITY_WARNING && finding->patch)
            add(&proposal, (struct cure){CURE_FINDING, true, finding, .changes = finding->changes,
                                         .change_count = finding->change_count});
    }
    find_involved(&proposal, findings);
    propose_paths(&proposal, pythonpath);
    propose_moves(&proposal);
    return proposal.cures;
}
