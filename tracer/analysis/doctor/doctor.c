#include "analysis/doctor/doctor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/callers.h"

enum {
    CHAIN_START = 3,
    CHAIN_END = 12,
    MOST_EVIDENCE = 14,
    MOST_SEARCHES = 200
};

static struct lookup_key run_key(const struct process *process, const char *name)
{
    return (struct lookup_key){.first = (uintptr_t)process, .second = (uintptr_t)name};
}

/* A folded process has nothing to diagnose that its twin lacks. */
static const struct profile *without_folded(struct arena *arena, const struct profile *profile)
{
    struct process **whole = arena_array(arena, profile->process_count, sizeof *whole);
    struct profile *copy = memcpy(arena_bytes(arena, sizeof *copy), profile, sizeof *copy);
    copy->processes = whole;
    copy->process_count = 0;
    for (size_t i = 0; i < profile->process_count; i++)
        if (!profile->processes[i]->twin)
            whole[copy->process_count++] = profile->processes[i];
    return copy;
}

void doctor_open(struct doctor *doctor, const struct analysis *analysis,
                 struct file_system *file_system, struct findings *findings)
{
    *doctor = (struct doctor){.profile = without_folded(&findings->arena, &analysis->profile),
                              .evidence = &analysis->evidence,
                              .bodies = &analysis->bodies,
                              .file_system = file_system,
                              .findings = findings,
                              .arena = &findings->arena};
    doctor->imports = profile_spans(doctor->profile, CATEGORY_IMPORT, &doctor->import_count);
    doctor->modules = profile_spans(doctor->profile, CATEGORY_MODULE, &doctor->module_count);
    doctor->finders = profile_spans(doctor->profile, CATEGORY_FINDER, &doctor->finder_count);
    for (size_t i = doctor->module_count; i-- > 0;) {
        const struct span *module = doctor->modules[i];
        if (module_state_of(module) != MODULE_NOT_FOUND)
            lookup_put(&doctor->module_spans, run_key(process_of(module), module->name),
                       (void *)module);
    }
}

void doctor_close(struct doctor *doctor)
{
    free(doctor->imports);
    free(doctor->modules);
    free(doctor->finders);
    lookup_free(&doctor->module_spans);
    lookup_free(&doctor->shadows);
    lookup_free(&doctor->search_paths);
    lookup_free(&doctor->legacy_types);
    lookup_free(&doctor->invocations);
    lookup_free(&doctor->main_files);
    lookup_free(&doctor->folder_owners);
    lookup_free(&doctor->distributions);
    lookup_free(&doctor->syntaxes);
    lookup_free(&doctor->reported);
    lookup_free(&doctor->accounted);
    strings_free(&doctor->strings);
}

bool doctor_may_search(struct doctor *doctor, const struct finding *finding)
{
    return finding->fatal || doctor->searches++ < MOST_SEARCHES;
}

uintptr_t doctor_key(struct doctor *doctor, const char *text)
{
    return (uintptr_t)strings_intern(&doctor->strings, text, strlen(text));
}

bool doctor_is_new(struct doctor *doctor, enum finding_kind kind, const char *subject)
{
    struct lookup_key key = {.first = kind, .second = doctor_key(doctor, subject)};
    bool is_new = !lookup_get(&doctor->reported, key);
    lookup_put(&doctor->reported, key, doctor);
    return is_new;
}

bool doctor_has_reported(struct doctor *doctor, enum finding_kind kind, const char *subject)
{
    struct lookup_key key = {.first = kind, .second = doctor_key(doctor, subject)};
    return lookup_get(&doctor->reported, key);
}

struct finding *doctor_report(struct doctor *doctor, enum finding_kind kind, enum severity severity,
                              const char *module, const struct span *span)
{
    struct finding *finding = arena_array(doctor->arena, 1, sizeof *finding);
    const struct span *site = span->category == CATEGORY_MODULE ? import_of(span) : span;
    *finding = (struct finding){.kind = kind,
                                .severity = severity,
                                .module = module,
                                .span = span,
                                .site = site && file_of(site) ? site : NULL};
    ARENA_APPEND(doctor->arena, doctor->findings->items, doctor->findings->count, finding);
    return finding;
}

bool has_fatal_finding(const struct doctor *doctor, const struct process *process)
{
    for (size_t i = 0; i < doctor->findings->count; i++)
        if (doctor->findings->items[i]->fatal &&
            process_of(doctor->findings->items[i]->span) == process)
            return true;
    return false;
}

void doctor_account_for(struct doctor *doctor, const struct args *exception)
{
    if (exception)
        lookup_put(&doctor->accounted, lookup_key_of(exception), doctor);
}

bool doctor_accounts_for(const struct doctor *doctor, const struct args *exception)
{
    return lookup_get(&doctor->accounted, lookup_key_of(exception));
}

bool finding_escalate(struct finding *finding, enum severity severity, bool fatal)
{
    bool has_room = !finding->fatal && (fatal || finding->evidence.count < MOST_EVIDENCE);
    finding->fatal |= fatal;
    severity = severity > SEVERITY_WARNING ? SEVERITY_WARNING : severity;
    finding->severity = severity < finding->severity ? severity : finding->severity;
    return has_room;
}

const struct span *find_module_span(const struct doctor *doctor, const struct process *process,
                                    const char *name)
{
    name = trace_string(doctor->profile->trace, name);
    for (size_t left = doctor->profile->process_count; name && process && left; left--) {
        const struct span *module = lookup_get(&doctor->module_spans, run_key(process, name));
        if (module)
            return module;
        process = arg_flag(process->header, KEY_FORKED) ? process->parent : NULL;
    }
    return NULL;
}

struct finding_line finding_line_at(struct doctor *doctor, const struct process *process,
                                    const char *file, int64_t line, const char *text)
{
    if (!file || is_importlib_file(file))
        return (struct finding_line){.location = "", .text = text};
    const char *location = words_path(process, file);
    return (struct finding_line){
        file, line, line ? FORMAT(doctor, "%s:%" PRId64, location, line) : location, text};
}

void add_evidence_at(struct doctor *doctor, struct finding *finding, const char *file, int64_t line,
                     const char *text)
{
    ARENA_APPEND(doctor->arena, finding->evidence.items, finding->evidence.count,
                 finding_line_at(doctor, process_of(finding->span), file, line, text));
}

void add_site(struct doctor *doctor, struct finding *finding, const struct span *span,
              const char *text)
{
    add_evidence_at(doctor, finding, file_of(span), arg_number(span->args, KEY_LINE), text);
}

void add_import(struct doctor *doctor, struct finding *finding, const struct span *import,
                const char *aside)
{
    const char *statement = words_statement(doctor->arena, import);
    add_site(doctor, finding, import,
             aside ? FORMAT(doctor, "%s  (%s)", statement, aside) : statement);
}

void add_chain(struct doctor *doctor, struct finding *finding, const struct span *span)
{
    size_t count;
    struct link *links = chain_to(span, &count);
    for (size_t i = 0; i < count; i++) {
        if (i == CHAIN_START && count > CHAIN_START + CHAIN_END + 1) {
            i = count - CHAIN_END;
            ADD_EVIDENCE(doctor, finding, "... %zu more imports", i - CHAIN_START);
        }
        if (links[i].import)
            add_import(doctor, finding, links[i].import, NULL);
        else
            ADD_EVIDENCE(doctor, finding, "%s is run", links[i].module->name);
        const char *asker =
            words_asker(doctor->arena, links[i].import ? links[i].import : links[i].module);
        if (asker)
            ADD_EVIDENCE(doctor, finding, "  %s", asker);
    }
    free(links);
}

void add_exception_calls(struct doctor *doctor, struct finding *finding,
                         const struct args *exception)
{
    size_t count = 0;
    while (caller_at(exception, count).file)
        count++;
    while (count-- > 0) {
        struct caller caller = caller_at(exception, count);
        if (!TEXT_IS_ONE_OF(caller.module, "threading", "runpy"))
            add_evidence_at(doctor, finding, caller.file, caller.line,
                            FORMAT(doctor, "in %s%s%s", caller.function, count ? "" : ", raises ",
                                   count ? "" : arg_text_or(exception, KEY_ERROR, "it")));
    }
}
