#include "analysis/activity.h"
#include "analysis/evidence/benign.h"

#include <string.h>

enum {
    HOT_HITS = 1000
};

static int descending(int64_t a, int64_t b, size_t a_index, size_t b_index)
{
    return a != b ? ORDER(b, a) : ORDER(a_index, b_index);
}

static int by_duration(const void *left, const void *right)
{
    const struct span *a = *(struct span *const *)left, *b = *(struct span *const *)right;
    return descending(span_duration(a), span_duration(b), a->index, b->index);
}

static int by_total(const void *left, const void *right)
{
    const struct startup_file *a = left, *b = right;
    return descending(a->total_ns, b->total_ns, a->span->index, b->span->index);
}

static int by_compile_time(const void *left, const void *right)
{
    const struct module *a = *(struct module *const *)left, *b = *(struct module *const *)right;
    return descending(a->phase_ns[PHASE_COMPILE], b->phase_ns[PHASE_COMPILE], a->index, b->index);
}

static int by_hits(const void *left, const void *right)
{
    const struct statement *a = *(struct statement *const *)left;
    const struct statement *b = *(struct statement *const *)right;
    return descending(a->hits, b->hits, a->index, b->index);
}

static int by_cost(const void *left, const void *right)
{
    const struct lazy_import *a = left, *b = right;
    return descending(a->reification ? span_duration(a->reification) : -1,
                      b->reification ? span_duration(b->reification) : -1, a->declaration->index,
                      b->declaration->index);
}

static bool is_startup(const struct span *span)
{
    return span->category == CATEGORY_STARTUP || (span->category == CATEGORY_MODULE &&
                                                  (strcmp(span->name, "sitecustomize") == 0 ||
                                                   strcmp(span->name, "usercustomize") == 0) &&
                                                  module_state_of(span) != MODULE_NOT_FOUND);
}

/* `lazy import a, b` is two declarations at one site, and the package tells them apart. */
static struct lookup_key lazy_key(const struct span *span, enum key file, enum key line,
                                  struct strings *packages)
{
    return (struct lookup_key){
        (uintptr_t)arg_text(span->args, file), (uintptr_t)arg_number(span->args, line),
        (uintptr_t)strings_intern(packages, span->name, strcspn(span->name, "."))};
}

static void add_in_progress(struct activity *found, struct arena *arena, const struct track *track)
{
    const struct span *innermost = NULL;
    for (const struct span *span = track->first_span; span;) {
        bool open = span->unfinished && !span->next_sibling;
        if (open && (span->category == CATEGORY_IMPORT || span->category == CATEGORY_MODULE))
            innermost = span;
        span = open ? span->first_child : span->next_sibling;
    }
    if (innermost)
        ARENA_APPEND(arena, found->in_progress, found->in_progress_count, innermost);
}

/* The table holds indexes, since pointers would go stale when the array grows. It adds one to each,
 * because it cannot hold zero. */
static void add_startup(struct activity *found, struct arena *arena, struct lookup *by_path,
                        const struct span *run)
{
    const char *path =
        arg_text_or(run->args, KEY_PATH, arg_text_or(run->args, KEY_ORIGIN, run->name));
    if (!lookup_get(by_path, lookup_key_of(path))) {
        ARENA_APPEND(arena, found->startup, found->startup_count,
                     (struct startup_file){.span = run, .path = path});
        lookup_put(by_path, lookup_key_of(path), (void *)(uintptr_t)found->startup_count);
    }
    struct startup_file *file =
        &found->startup[(uintptr_t)lookup_get(by_path, lookup_key_of(path)) - 1];
    file->runs++;
    file->total_ns += span_duration(run);
    found->startup_ns += span_duration(run);
}

/* Where a pool stopped its worker, or where the disk filled, says nothing about the program. */
static bool ends_where_it_was(const struct process_ending *ending)
{
    return !ending->dismissed && ending->kind != ENDING_CUT_SHORT;
}

static void add_processes(struct activity *found, struct arena *arena,
                          const struct profile *profile)
{
    const struct process_ending *endings = endings_find(arena, profile->trace);
    struct lookup startup_by_path = {0};
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        for (size_t j = 0; j < process->track_count && ends_where_it_was(&endings[process->index]);
             j++)
            add_in_progress(found, arena, process->tracks[j]);
        bool counts = profile_counts(profile, process);
        for (size_t j = 0; j < process->span_count; j++) {
            const struct span *span = process->spans[j];
            if (counts && (span->category == CATEGORY_GC || span->category == CATEGORY_LOCK))
                ARENA_APPEND(arena, found->pauses, found->pause_count, span);
            else if (span->category == CATEGORY_EFFECT)
                ARENA_APPEND(arena, found->effects, found->effect_count, span);
            else if (counts && is_startup(span))
                add_startup(found, arena, &startup_by_path, span);
        }
    }
    lookup_free(&startup_by_path);
}

static void add_compiled(struct activity *found, struct arena *arena, const struct module *module)
{
    const struct args *args = module->span ? module->span->args : NULL;
    if (!arg_text(args, KEY_BYTECODE) || arg_is(args, KEY_BYTECODE, BYTECODE_FRESH))
        return;
    ARENA_APPEND(arena, found->compiled, found->compiled_count, module);
    found->unsaved_count += !arg_flag(args, KEY_BYTECODE_SAVED);
    found->compile_ns += module->phase_ns[PHASE_COMPILE];
}

static void add_optional(struct activity *found, struct arena *arena, const struct failure *failure)
{
    const struct args *args = failure->import->args;
    /* Every start of Python looks for sitecustomize. */
    if (failure->kind != FAILURE_OPTIONAL || error_skips_tests(failure->error) ||
        arg_is(args, KEY_IMPORTER, "site"))
        return;
    found->optional_ns += arg_list(args, KEY_MISSING)->count ? 0 : failure->total_ns;
    ARENA_APPEND(arena, found->optional, found->optional_count, failure->import);
}

static void add_lazy(struct activity *found, struct arena *arena, const struct profile *profile)
{
    size_t declaration_count, import_count = 0;
    const struct span **declarations = profile_spans(profile, CATEGORY_LAZY, &declaration_count);
    const struct span **imports =
        declaration_count ? profile_spans(profile, CATEGORY_IMPORT, &import_count) : NULL;
    found->lazy = arena_array(arena, declaration_count, sizeof *found->lazy);
    struct lookup by_site = {0};
    struct strings packages = {0};
    for (size_t i = 0; i < declaration_count; i++) {
        struct lookup_key key = lazy_key(declarations[i], KEY_FILE, KEY_LINE, &packages);
        if (!lookup_get(&by_site, key)) {
            found->lazy[found->lazy_count].declaration = declarations[i];
            lookup_put(&by_site, key, &found->lazy[found->lazy_count++]);
        }
    }
    for (size_t i = 0; i < import_count; i++) {
        struct lazy_import *lazy = lookup_get(
            &by_site, lazy_key(imports[i], KEY_DECLARED_FILE, KEY_DECLARED_LINE, &packages));
        if (lazy && !lazy->reification) {
            lazy->reification = imports[i];
            found->reified_count++;
        }
    }
    strings_free(&packages);
    lookup_free(&by_site);
    free(imports);
    free(declarations);
}

/* Nearly all statements run once, and those are in order already. */
static void add_hits(struct activity *found, struct arena *arena, const struct profile *profile)
{
    found->hits = arena_array(arena, profile->statement_count, sizeof *found->hits);
    for (size_t i = 0; i < profile->statement_count; i++)
        if (profile->statements[i]->hits > 1)
            found->hits[found->hit_count++] = profile->statements[i];
    SORT(found->hits, found->hit_count, by_hits);
    for (size_t i = 0; i < profile->statement_count; i++)
        if (profile->statements[i]->hits == 1)
            found->hits[found->hit_count++] = profile->statements[i];
}

const struct activity *activity_of(const struct profile *profile)
{
    if (profile->activity)
        return profile->activity;
    struct profile *keeper = (struct profile *)profile;
    struct arena *arena = &keeper->arena;
    struct activity *found = keeper->activity = arena_array(arena, 1, sizeof *found);
    add_processes(found, arena, profile);
    add_lazy(found, arena, profile);
    for (size_t i = 0; i < profile->module_count; i++)
        add_compiled(found, arena, profile->modules[i]);
    add_hits(found, arena, profile);
    found->failures = failures_find(arena, profile, &found->failure_count);
    for (size_t i = 0; i < found->failure_count; i++)
        add_optional(found, arena, &found->failures[i]);

    SORT(found->startup, found->startup_count, by_total);
    SORT(found->pauses, found->pause_count, by_duration);
    SORT(found->compiled, found->compiled_count, by_compile_time);
    SORT(found->lazy, found->lazy_count, by_cost);
    found->threads = threads_count(profile);
    found->startup_is_notable = time_is_notable(profile, found->startup_ns);
    if (time_is_notable(profile, profile->phase_ns[PHASE_LOCK]))
        found->notable_lock_ns = profile->phase_ns[PHASE_LOCK];
    if (found->hit_count && found->hits[0]->hits >= HOT_HITS)
        found->hottest = found->hits[0];
    return found;
}
