#include "analysis/fleet/preload.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/describe.h"

struct builder {
    const struct analysis *analysis;
    struct preload *preload;
    /* By module index. */
    bool *is_late, *is_listed;
    const struct span **hazards; /* an effect that importing it would bring about */
};

/* Of an effect, or of a module that only made a socket. */
static const struct span *culprit_of(const struct span *span)
{
    return span->category == CATEGORY_MODULE ? span : span->module;
}

/* What it does that a fork breaks, or NULL. urllib3 binds a socket only to ask whether there is
 * IPv6, and closes it. */
static const char *hazard_of(const struct span *span)
{
    bool is_socket = span->category == CATEGORY_MODULE
                         ? arg_flag(span->args, KEY_MADE_SOCKET)
                         : arg_is(span->args, KEY_KIND, EFFECT_SOCKET);
    if (is_socket)
        return strstr(culprit_of(span)->name, "urllib3.util.connection") ? NULL : "opens a socket";
    if (span->category != CATEGORY_EFFECT)
        return NULL;
    if (arg_is(span->args, KEY_KIND, EFFECT_THREAD))
        return "starts a thread";
    return strcmp(span->name, "sqlite3.connect") == 0 ? "opens a database" : NULL;
}

static size_t index_of(const struct builder *builder, const struct span *module)
{
    return profile_module_of(&builder->analysis->profile, module)->index;
}

static void note_span(struct builder *builder, const struct span *span)
{
    if (span->category == CATEGORY_MODULE)
        builder->is_late[index_of(builder, span)] = true;
    const struct span *culprit = culprit_of(span);
    if (culprit && span_is_late(&builder->analysis->fleet, culprit) && hazard_of(span))
        builder->hazards[index_of(builder, culprit)] = span;
}

static bool inherit_hazard(struct builder *builder, const struct module *importer,
                           const struct module *imported)
{
    if (!importer || !imported || !builder->is_late[importer->index] ||
        builder->hazards[importer->index] || !builder->hazards[imported->index])
        return false;
    builder->hazards[importer->index] = builder->hazards[imported->index];
    return true;
}

/* A module that found another loaded would load it, if it came first. It needs its packages too. */
static void spread_hazards(struct builder *builder)
{
    const struct profile *profile = &builder->analysis->profile;
    const struct graph *graph = &builder->analysis->graph;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = graph->edge_count; i-- > 0;) {
            struct edge edge = graph_edge(graph, i);
            changed |= inherit_hazard(builder, edge.from->module, edge.to->module);
        }
        for (size_t i = 0; i < profile->module_count; i++) {
            const char *name = profile->modules[i]->name, *dot = strrchr(name, '.');
            const char *parent =
                dot ? strings_find(&profile->trace->strings, name, (size_t)(dot - name)) : NULL;
            changed |= parent && inherit_hazard(builder, profile->modules[i],
                                                profile_module(profile, parent));
        }
    }
}

static const char *obstacle_of(const struct builder *builder, const struct span *module)
{
    struct arena *arena = &builder->preload->arena;
    const struct span *effect = builder->hazards[index_of(builder, module)];
    if (effect) {
        const char *culprit = culprit_of(effect)->name, *deed = hazard_of(effect);
        if (effect->category == CATEGORY_EFFECT)
            deed = arena_printf(arena, "%s at %s", deed, place_of_span(arena, effect));
        return culprit == module->name
                   ? arena_printf(arena, "it %s", deed)
                   : arena_printf(arena, "it needs %s, which %s", culprit, deed);
    }
    if (module_state_of(module) != MODULE_LOADED)
        return module->unfinished ? "it never finished loading" : "it raised an exception";
    if (!module->parent || module->parent->category != CATEGORY_IMPORT)
        return "it was not loaded by an import";
    return span_interpreter(module) ? "it ran in a sub-interpreter" : NULL;
}

/* sys.path when start-up ended, as far as the trace shows: it is written only at imports. */
static const struct args *path_at_start_up(const struct fleet *fleet, const struct process *process)
{
    int64_t time_ns = fleet->members[process->index].late_from_ns;
    while (time_ns == INT64_MIN && process->parent && arg_flag(process->header, KEY_FORKED)) {
        time_ns = MIN(process->start_ns, fleet->members[process->parent->index].late_from_ns);
        process = process->parent;
    }
    return process_path_at(process, time_ns);
}

/* An entry of sys.path that came after start-up, and that something in `module` was found in. */
static const char *late_entry_of(const struct fleet *fleet, const struct span *module)
{
    const struct args *before = path_at_start_up(fleet, module->track->process);
    const struct args *now = process_path_at(module->track->process, module->start_ns);
    const struct string_list *entries = before && now ? arg_list(now, KEY_PATH) : NULL;
    for (size_t i = 0; entries && i < entries->count; i++) {
        const char *entry = entries->items[i];
        if (string_list_has(arg_list(before, KEY_PATH), entry))
            continue;
        for (const struct span *span = module; span; span = span_next_within(module, span, true))
            if (span_ran_module(span) &&
                strstr(arg_text_or(span->args, KEY_ORIGIN, entry), entry + strspn(entry, "./")))
                return entry;
    }
    return NULL;
}

/* Of a module that is left out, what it imports can still be loaded. */
static void list_modules(struct builder *builder, const struct late_import *late,
                         const struct span *root)
{
    struct preload *preload = builder->preload;
    for (const struct span *span = root; span;) {
        bool ran = span_ran_module(span);
        const char *obstacle = ran ? obstacle_of(builder, span) : NULL;
        if (ran && !builder->is_listed[index_of(builder, span)]) {
            builder->is_listed[index_of(builder, span)] = true;
            ARENA_APPEND(&preload->arena, preload->items, preload->count,
                         (struct preload_item){profile_module_of(&builder->analysis->profile, span),
                                               late, obstacle,
                                               late_entry_of(&builder->analysis->fleet, span)});
        }
        span = span_next_within(root, span, !ran || obstacle);
    }
}

static int by_start(const void *left, const void *right)
{
    const struct span *a = (*(struct late_import *const *)left)->span;
    const struct span *b = (*(struct late_import *const *)right)->span;
    return a->start_ns != b->start_ns ? ORDER(a->start_ns, b->start_ns) : ORDER(a->index, b->index);
}

struct preload preload_build(const struct analysis *analysis)
{
    const struct fleet *fleet = &analysis->fleet;
    size_t modules = analysis->profile.module_count;
    struct preload preload = {0};
    struct arena *arena = &preload.arena;
    struct builder builder = {analysis, &preload, arena_array(arena, modules, sizeof(bool)),
                              arena_array(arena, modules, sizeof(bool)),
                              arena_array(arena, modules, sizeof *builder.hazards)};
    const struct late_import **in_order = arena_array(arena, fleet->late_count, sizeof *in_order);
    for (size_t i = 0; i < fleet->late_count; i++) {
        in_order[i] = fleet->late[i];
        for (size_t j = 0; j < in_order[i]->span_count; j++) {
            const struct span *root = in_order[i]->spans[j];
            preload.spawned |= fleet->members[root->track->process->index].is_spawned;
            preload.unchecked |= !arg_flag(root->track->process->header, KEY_AUDIT);
            for (const struct span *span = root; span; span = span_next_within(root, span, true))
                note_span(&builder, span);
        }
    }
    spread_hazards(&builder);
    SORT(in_order, fleet->late_count, by_start);
    for (size_t i = 0; i < fleet->late_count; i++)
        for (size_t j = 0; j < in_order[i]->span_count; j++)
            list_modules(&builder, in_order[i], in_order[i]->spans[j]);
    return preload;
}

void preload_free(struct preload *preload)
{
    arena_free(&preload->arena);
}
