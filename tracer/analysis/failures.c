#include "analysis/failures.h"

#include <stdlib.h>

const char *const failure_kind_names[] = {
    [FAILURE_UNCAUGHT] = "uncaught", [FAILURE_ERROR] = "error", [FAILURE_OPTIONAL] = "probe"};

bool span_failed(const struct span *span)
{
    const struct args *args = span->args;
    return arg_text(args, KEY_ERROR) || arg_text(args, KEY_REASON) ||
           arg_list(args, KEY_MISSING)->count || arg_is(args, KEY_RESULT, RESULT_FAILED) ||
           arg_is(args, KEY_RESULT, RESULT_RAISED) || arg_is(args, KEY_RESULT, RESULT_NOT_FOUND);
}

/* NULL if it is no import, or did not fail. */
static const char *error_of(const struct span *span)
{
    if (span->category != CATEGORY_IMPORT)
        return NULL;
    if (arg_is(span->args, KEY_RESULT, RESULT_FAILED))
        return arg_text_or(span->args, KEY_ERROR, "an exception");
    return arg_list(span->args, KEY_MISSING)->count ? "ImportError" : NULL;
}

static bool is_same_exception(const struct span *import, const struct args *other)
{
    const char *message = arg_text(import->args, KEY_MESSAGE);
    return arg_is(other, KEY_ERROR, error_of(import)) &&
           (!message || message == arg_text_or(other, KEY_MESSAGE, message));
}

/* The import that went on to fail with the same exception, or NULL. */
static const struct span *passed_on_to(const struct span *import)
{
    const struct span *outer = span_enclosing(import, CATEGORY_IMPORT);
    if (!outer || !error_of(outer) || !is_same_exception(import, outer->args))
        return NULL;
    /* Without a message to compare, only the last import can be the cause. */
    if (!arg_text(import->args, KEY_MESSAGE))
        for (const struct span *next = import->next_sibling; next; next = next->next_sibling)
            if (next->category == CATEGORY_IMPORT && next->name != import->name)
                return NULL;
    return outer;
}

/* The same exception may have been caught before, and printing it can import the module again. */
static const struct span *fatal_import(const struct process *process)
{
    for (size_t i = process->uncaught ? process->span_count : 0; i-- > 0;) {
        const struct span *span = process->spans[i];
        if (!span->module && span->track->id == process->pid &&
            span->start_ns <= process->uncaught_ns && error_of(span) &&
            is_same_exception(span, process->uncaught) && !passed_on_to(span))
            return span;
    }
    return NULL;
}

static bool sought_a_submodule(const struct span *import)
{
    for (const struct span *child = import->first_child; child; child = child->next_sibling)
        if (arg_is(child->args, KEY_STEP, STEP_FROMLIST) &&
            module_state_of(child) == MODULE_NOT_FOUND)
            return true;
    return false;
}

static enum owner importer_owner(const struct span *import)
{
    return owner_of(import->track->process, arg_text(import->args, KEY_IMPORTER),
                    arg_text(import->args, KEY_FILE));
}

/* `from . import _speedups` under a package that is still loading looks just like a cycle. Where
 * a library catches the error on the spot, it is taken for an optional import. */
static bool is_circular(const struct span *import, bool caught_there)
{
    if (!arg_list(import->args, KEY_MISSING)->count || !arg_flag(import->args, KEY_PARTIAL))
        return false;
    if (!sought_a_submodule(import))
        return true;
    if (arg_is(import->args, KEY_IMPORTER, import->name))
        return false;
    return !caught_there || importer_owner(import) == OWNER_USER;
}

static struct failure failure_at(const struct span *import, const struct span *fatal)
{
    const struct span *outermost = import;
    for (const struct span *outer; (outer = passed_on_to(outermost));)
        outermost = outer;
    struct failure failure = {.import = import,
                              .error = error_of(import),
                              .owner = importer_owner(import),
                              .circular = is_circular(import, outermost == import)};
    bool absent = arg_is(import->args, KEY_ERROR, "ModuleNotFoundError") ||
                  (arg_list(import->args, KEY_MISSING)->count && !failure.circular);
    /* A wrapper such as ssl fails when its extension is absent, and that is optional too. */
    bool broke_users_module = outermost != import && failure.owner == OWNER_USER;
    failure.kind = outermost == fatal              ? FAILURE_UNCAUGHT
                   : absent && !broke_users_module ? FAILURE_OPTIONAL
                                                   : FAILURE_ERROR;
    return failure;
}

static int by_seriousness(const void *left, const void *right)
{
    const struct failure *a = left, *b = right;
    if (a->kind != b->kind)
        return ORDER(a->kind, b->kind);
    return a->owner != b->owner ? ORDER(a->owner, b->owner)
                                : ORDER(a->import->index, b->import->index);
}

struct failure *failures_find(struct arena *arena, const struct profile *profile, size_t *count)
{
    bool *passed_on = memory_array(profile->trace->span_count, sizeof *passed_on);
    size_t span_count;
    const struct span **imports = profile_spans(profile, CATEGORY_IMPORT, &span_count);
    size_t failed_count = 0;
    for (size_t i = 0; i < span_count; i++) {
        if (!error_of(imports[i]))
            continue;
        const struct span *outer = passed_on_to(imports[i]);
        if (outer)
            passed_on[outer->index] = true;
        imports[failed_count++] = imports[i];
    }

    struct failure *failures = arena_array(arena, failed_count, sizeof *failures);
    struct lookup by_site = {0};
    const struct process *process = NULL;
    const struct span *fatal = NULL;
    *count = 0;
    for (size_t i = 0; i < failed_count; i++) {
        const struct span *import = imports[i];
        if (passed_on[import->index])
            continue;
        if (process != import->track->process)
            fatal = fatal_import(process = import->track->process);
        struct lookup_key key = span_site_key(import);
        struct failure *failure = lookup_get(&by_site, key);
        if (!failure)
            lookup_put(&by_site, key, failure = &failures[(*count)++]);
        struct failure latest = failure_at(import, fatal);
        latest.count = ++failure->count;
        latest.total_ns = failure->total_ns += span_duration(import);
        if (!failure->import || latest.kind < failure->kind)
            *failure = latest;
    }
    SORT(failures, *count, by_seriousness);
    lookup_free(&by_site);
    free(imports);
    free(passed_on);
    return failures;
}
