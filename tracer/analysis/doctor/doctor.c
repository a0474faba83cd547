#include "analysis/doctor/doctor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

void exam_open(struct exam *exam, const struct analysis *analysis,
               struct surroundings *surroundings, struct findings *findings)
{
    *exam = (struct exam){.profile = &analysis->profile,
                          .surroundings = surroundings,
                          .findings = findings,
                          .arena = &findings->arena};
    exam->imports = profile_spans(exam->profile, CATEGORY_IMPORT, &exam->import_count);
    exam->modules = profile_spans(exam->profile, CATEGORY_MODULE, &exam->module_count);
    exam->finders = profile_spans(exam->profile, CATEGORY_FINDER, &exam->finder_count);
    for (size_t i = exam->module_count; i-- > 0;) {
        const struct span *module = exam->modules[i];
        if (module_state_of(module) != MODULE_NOT_FOUND)
            lookup_put(&exam->runs, run_key(process_of(module), module->name), (void *)module);
    }
}

void exam_close(struct exam *exam)
{
    free(exam->imports);
    free(exam->modules);
    free(exam->finders);
    lookup_free(&exam->runs);
    lookup_free(&exam->shadows);
    lookup_free(&exam->search_paths);
    lookup_free(&exam->legacy_types);
    lookup_free(&exam->launches);
    lookup_free(&exam->main_files);
    lookup_free(&exam->folder_owners);
    lookup_free(&exam->reported);
    strings_free(&exam->strings);
}

bool exam_may_search(struct exam *exam, const struct finding *finding)
{
    return finding->fatal || exam->searches++ < MOST_SEARCHES;
}

uintptr_t exam_key(struct exam *exam, const char *text)
{
    return (uintptr_t)strings_intern(&exam->strings, text, strlen(text));
}

bool exam_is_new(struct exam *exam, enum finding_kind kind, const char *subject)
{
    struct lookup_key key = {.first = kind, .second = exam_key(exam, subject)};
    bool is_new = !lookup_get(&exam->reported, key);
    lookup_put(&exam->reported, key, exam);
    return is_new;
}

struct finding *exam_report(struct exam *exam, enum finding_kind kind, enum severity severity,
                            const char *module, const struct span *span)
{
    struct finding *finding = arena_array(exam->arena, 1, sizeof *finding);
    const struct span *site = span->category == CATEGORY_MODULE ? import_of(span) : span;
    *finding = (struct finding){.kind = kind,
                                .severity = severity,
                                .module = module,
                                .span = span,
                                .site = site && arg_text(site->args, KEY_FILE) ? site : NULL};
    APPEND(exam->findings->items, exam->findings->count, finding);
    return finding;
}

bool finding_worsen(struct finding *finding, enum severity severity, bool fatal)
{
    bool has_room = !finding->fatal && (fatal || finding->evidence.count < MOST_EVIDENCE);
    finding->fatal |= fatal;
    severity = severity > SEVERITY_WARNING ? SEVERITY_WARNING : severity;
    finding->severity = severity < finding->severity ? severity : finding->severity;
    return has_room;
}

const struct span *exam_run_of(const struct exam *exam, const struct process *process,
                               const char *name)
{
    name = trace_string(exam->profile->trace, name);
    for (size_t left = exam->profile->process_count; name && process && left; left--) {
        const struct span *module = lookup_get(&exam->runs, run_key(process, name));
        if (module)
            return module;
        process = arg_flag(process->header, KEY_FORKED) ? process->parent : NULL;
    }
    return NULL;
}

struct remark remark_at(struct exam *exam, const struct process *process, const char *file,
                        int64_t line, const char *text)
{
    if (!file || is_importlib_file(file))
        return (struct remark){.place = "", .text = text};
    const char *place = words_path(process, file);
    return (struct remark){file, line, line ? SAY(exam, "%s:%" PRId64, place, line) : place, text};
}

void cite_file(struct exam *exam, struct finding *finding, const char *file, int64_t line,
               const char *text)
{
    APPEND(finding->evidence.items, finding->evidence.count,
           remark_at(exam, process_of(finding->span), file, line, text));
}

void cite_site(struct exam *exam, struct finding *finding, const struct span *span,
               const char *text)
{
    cite_file(exam, finding, arg_text(span->args, KEY_FILE), arg_number(span->args, KEY_LINE),
              text);
}

void cite_import(struct exam *exam, struct finding *finding, const struct span *import,
                 const char *aside)
{
    const char *statement = words_statement(exam->arena, import);
    cite_site(exam, finding, import, aside ? SAY(exam, "%s  (%s)", statement, aside) : statement);
}

void cite_chain(struct exam *exam, struct finding *finding, const struct span *span)
{
    size_t count;
    struct link *links = chain_to(span, &count);
    for (size_t i = 0; i < count; i++) {
        if (i == CHAIN_START && count > CHAIN_START + CHAIN_END + 1) {
            i = count - CHAIN_END;
            cite_file(exam, finding, NULL, 0, SAY(exam, "... %zu more imports", i - CHAIN_START));
        }
        if (links[i].import)
            cite_import(exam, finding, links[i].import, NULL);
        else
            cite_file(exam, finding, NULL, 0, SAY(exam, "%s is run", links[i].module->name));
    }
    free(links);
}

const struct process *process_of(const struct span *span)
{
    return span->track->process;
}

const char *short_path(const struct span *span, const char *path)
{
    return words_path(process_of(span), path);
}

enum owner site_owner(const struct span *span)
{
    return owner_of(process_of(span), arg_text(span->args, KEY_IMPORTER),
                    arg_text(span->args, KEY_FILE));
}

enum owner origin_owner(const struct span *module)
{
    return owner_of(process_of(module), module->name, arg_text(module->args, KEY_ORIGIN));
}

const struct span *import_of(const struct span *module)
{
    return module->parent && module->parent->category == CATEGORY_IMPORT ? module->parent : NULL;
}

const struct span *supplier_of(const struct span *module)
{
    for (const struct span *span = module; span;
         span = span_next_within(module, span, span == module || span->category == CATEGORY_FINDER))
        if (arg_is(span->args, KEY_ROLE, "entry") && arg_flag(span->args, KEY_FOUND))
            return span;
    return NULL;
}

long python_minor(const struct process *process)
{
    const char *minor = text_after(arg_text_or(process->header, KEY_PYTHON, ""), "3.");
    return minor ? strtol(minor, NULL, 10) : 0;
}
