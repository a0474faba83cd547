#include "analysis/failures.h"

#include <stdlib.h>
#include <string.h>

const char *const failure_kind_names[] = {
    [FAILURE_UNCAUGHT] = "uncaught", [FAILURE_ERROR] = "error", [FAILURE_PROBE] = "probe"};

/* NULL if it is no import, or did not fail. */
static const char *error_of(const struct span *span)
{
    if (span->category != CATEGORY_IMPORT)
        return NULL;
    if (arg_is(span->args, KEY_RESULT, "failed"))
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

static enum failure_kind kind_of(const struct span *import)
{
    const struct span *outermost = import;
    for (const struct span *outer; (outer = passed_on_to(outermost));)
        outermost = outer;
    if (!outermost->module && is_same_exception(outermost, import->track->process->uncaught))
        return FAILURE_UNCAUGHT;
    bool absent =
        strcmp(error_of(import), "ModuleNotFoundError") == 0 ||
        (arg_list(import->args, KEY_MISSING)->count && !arg_flag(import->args, KEY_PARTIAL));
    /* A wrapper such as ssl fails when its extension is absent, and that is a probe too. */
    const struct process *process = import->track->process;
    bool broke_users_module =
        outermost != import && owner_of(process, arg_text(import->args, KEY_IMPORTER),
                                        arg_text(import->args, KEY_FILE)) == OWNER_USER;
    return absent && !broke_users_module ? FAILURE_PROBE : FAILURE_ERROR;
}

static int by_seriousness(const void *left, const void *right)
{
    const struct failure *a = left, *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->import->index > b->import->index) - (a->import->index < b->import->index);
}

struct failure *failures_find(const struct profile *profile, size_t *count)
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

    struct failure *failures = memory_array(failed_count, sizeof *failures);
    struct lookup by_site = {0};
    *count = 0;
    for (size_t i = 0; i < failed_count; i++) {
        const struct span *import = imports[i];
        if (passed_on[import->index])
            continue;
        struct lookup_key key = span_site_key(import);
        struct failure *failure = lookup_get(&by_site, key);
        enum failure_kind kind = kind_of(import);
        if (!failure)
            lookup_put(&by_site, key, failure = &failures[(*count)++]);
        if (!failure->import || kind < failure->kind)
            *failure =
                (struct failure){import, error_of(import), kind, failure->count, failure->total_ns};
        failure->count++;
        failure->total_ns += span_duration(import);
    }
    qsort(failures, *count, sizeof *failures, by_seriousness);
    lookup_free(&by_site);
    free(imports);
    free(passed_on);
    return failures;
}
