#include "analysis/activity.h"

#include <stdlib.h>
#include <string.h>

const struct span **activity_in_progress(const struct profile *profile, size_t *count)
{
    const struct span **found = NULL;
    *count = 0;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        for (size_t j = 0; j < process->track_count; j++) {
            const struct span *innermost = NULL;
            for (const struct span *span = process->tracks[j]->first_span; span;) {
                bool open = span->unfinished && !span->next_sibling;
                if (open &&
                    (span->category == CATEGORY_IMPORT || span->category == CATEGORY_MODULE))
                    innermost = span;
                span = open ? span->first_child : span->next_sibling;
            }
            if (innermost)
                APPEND(found, *count, innermost);
        }
    }
    return found;
}

static const struct span **select_spans(const struct profile *profile,
                                        bool (*wanted)(const struct span *), size_t *count)
{
    const struct span **found = NULL;
    *count = 0;
    for (size_t i = 0; i < profile->process_count; i++)
        for (size_t j = 0; j < profile->processes[i]->span_count; j++)
            if (wanted(profile->processes[i]->spans[j]))
                APPEND(found, *count, profile->processes[i]->spans[j]);
    return found;
}

static int descending(int64_t a, int64_t b, size_t a_index, size_t b_index)
{
    return a != b ? ORDER(b, a) : ORDER(a_index, b_index);
}

static int by_duration(const void *left, const void *right)
{
    const struct span *a = *(struct span *const *)left, *b = *(struct span *const *)right;
    return descending(span_duration(a), span_duration(b), a->index, b->index);
}

static bool is_pause(const struct span *span)
{
    return span->category == CATEGORY_GC || span->category == CATEGORY_LOCK;
}

const struct span **activity_pauses(const struct profile *profile, size_t *count)
{
    const struct span **found = select_spans(profile, is_pause, count);
    SORT(found, *count, by_duration);
    return found;
}

static bool is_startup(const struct span *span)
{
    return span->category == CATEGORY_STARTUP || (span->category == CATEGORY_MODULE &&
                                                  (strcmp(span->name, "sitecustomize") == 0 ||
                                                   strcmp(span->name, "usercustomize") == 0) &&
                                                  module_state_of(span) != MODULE_NOT_FOUND);
}

static int by_total(const void *left, const void *right)
{
    const struct startup_file *a = left, *b = right;
    return descending(a->total_ns, b->total_ns, a->span->index, b->span->index);
}

struct startup_file *activity_startup(const struct profile *profile, size_t *count)
{
    size_t run_count;
    const struct span **runs = select_spans(profile, is_startup, &run_count);
    struct startup_file *files = memory_array(run_count, sizeof *files);
    struct lookup by_path = {0};
    *count = 0;
    for (size_t i = 0; i < run_count; i++) {
        const struct span *run = runs[i];
        const char *path =
            arg_text_or(run->args, KEY_PATH, arg_text_or(run->args, KEY_ORIGIN, run->name));
        struct lookup_key key = lookup_key_of(path);
        struct startup_file *file = lookup_get(&by_path, key);
        if (!file) {
            lookup_put(&by_path, key, file = &files[(*count)++]);
            *file = (struct startup_file){.span = run, .path = path};
        }
        file->runs++;
        file->total_ns += span_duration(run);
    }
    SORT(files, *count, by_total);
    lookup_free(&by_path);
    free(runs);
    return files;
}

static int by_compile_time(const void *left, const void *right)
{
    const struct module *a = *(struct module *const *)left, *b = *(struct module *const *)right;
    return descending(a->phase_ns[PHASE_COMPILE], b->phase_ns[PHASE_COMPILE], a->index, b->index);
}

const struct module **activity_compiled(const struct profile *profile, size_t *count)
{
    const struct module **found = memory_array(profile->module_count, sizeof *found);
    *count = 0;
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct span *span = profile->modules[i]->span;
        if (span && arg_text(span->args, KEY_BYTECODE) &&
            !arg_is(span->args, KEY_BYTECODE, "fresh"))
            found[(*count)++] = profile->modules[i];
    }
    SORT(found, *count, by_compile_time);
    return found;
}

static int by_hits(const void *left, const void *right)
{
    const struct statement *a = *(struct statement *const *)left;
    const struct statement *b = *(struct statement *const *)right;
    return descending(a->hits, b->hits, a->index, b->index);
}

const struct statement **activity_hits(const struct profile *profile, size_t *count)
{
    const struct statement **found = memory_array(profile->statement_count, sizeof *found);
    *count = 0;
    for (size_t i = 0; i < profile->statement_count; i++)
        if (profile->statements[i]->hits)
            found[(*count)++] = profile->statements[i];
    SORT(found, *count, by_hits);
    return found;
}

/* `lazy import a, b` is two declarations at one site, and the package tells them apart. */
static struct lookup_key lazy_key(const struct span *span, enum key file, enum key line,
                                  struct strings *packages)
{
    return (struct lookup_key){
        (uintptr_t)arg_text(span->args, file), (uintptr_t)arg_number(span->args, line),
        (uintptr_t)strings_intern(packages, span->name, strcspn(span->name, "."))};
}

static int by_cost(const void *left, const void *right)
{
    const struct lazy_import *a = left, *b = right;
    return descending(a->reification ? span_duration(a->reification) : -1,
                      b->reification ? span_duration(b->reification) : -1, a->declaration->index,
                      b->declaration->index);
}

struct lazy_import *activity_lazy(const struct profile *profile, size_t *count)
{
    size_t declaration_count, import_count = 0;
    const struct span **declarations = profile_spans(profile, CATEGORY_LAZY, &declaration_count);
    const struct span **imports =
        declaration_count ? profile_spans(profile, CATEGORY_IMPORT, &import_count) : NULL;
    struct lazy_import *found = memory_array(declaration_count, sizeof *found);
    struct lookup by_site = {0};
    struct strings packages = {0};
    *count = 0;
    for (size_t i = 0; i < declaration_count; i++) {
        struct lookup_key key = lazy_key(declarations[i], KEY_FILE, KEY_LINE, &packages);
        if (!lookup_get(&by_site, key)) {
            found[*count].declaration = declarations[i];
            lookup_put(&by_site, key, &found[(*count)++]);
        }
    }
    for (size_t i = 0; i < import_count; i++) {
        struct lazy_import *lazy = lookup_get(
            &by_site, lazy_key(imports[i], KEY_DECLARED_FILE, KEY_DECLARED_LINE, &packages));
        if (lazy && !lazy->reification)
            lazy->reification = imports[i];
    }
    SORT(found, *count, by_cost);
    strings_free(&packages);
    lookup_free(&by_site);
    free(imports);
    free(declarations);
    return found;
}
