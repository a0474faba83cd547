#include "analysis/failures.h"

#include <stdlib.h>

#include "analysis/evidence/benign.h"
#include "analysis/evidence/exceptions.h"

const char *const failure_kind_names[] = {
    [FAILURE_UNCAUGHT] = "uncaught", [FAILURE_ERROR] = "error", [FAILURE_OPTIONAL] = "probe"};

bool span_failed(const struct span *span)
{
    const struct args *args = span->args;
    return arg_text(args, KEY_ERROR) || arg_text(args, KEY_REASON) ||
           arg_list(args, KEY_MISSING)->count || arg_is(args, KEY_RESULT, RESULT_FAILED) ||
           arg_is(args, KEY_RESULT, RESULT_RAISED) || arg_is(args, KEY_RESULT, RESULT_NOT_FOUND);
}

bool exception_lacks_module(const struct args *exception)
{
    /* Python 3 puts the name in quotes. */
    const char *name = text_after(arg_text_or(exception, KEY_MESSAGE, ""), "No module named ");
    return arg_is(exception, KEY_ERROR, "ModuleNotFoundError") ||
           (arg_is(exception, KEY_ERROR, "ImportError") && arg_text(exception, KEY_ERROR_NAME) &&
            name && *name != '\'');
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

/* The module that the import ran and that failed, or NULL. */
static const struct span *module_broken_in(const struct span *import)
{
    const struct span *broken = NULL;
    for (const struct span *span = import->first_child; span;
         span = span_next_within(import, span, span->category != CATEGORY_MODULE))
        if (span->category == CATEGORY_MODULE && arg_is(span->args, KEY_RESULT, RESULT_RAISED))
            broken = span;
    return broken;
}

static bool is_benign(const struct failure *failure, const struct span *outermost)
{
    const struct span *import = failure->import, *broken = module_broken_in(outermost);
    if (failure->catcher != CATCHER_IMPORTER)
        return failure->catcher == CATCHER_RUNNER && error_skips_tests(failure->error);
    bool lacks_module = exception_lacks_module(import->args);
    bool lacks_name = arg_list(import->args, KEY_MISSING)->count;
    if (!broken)
        return !failure->circular && (lacks_module || lacks_name || failure->owner != OWNER_USER);
    enum owner owner =
        owner_of(broken->track->process, broken->name, arg_text(broken->args, KEY_ORIGIN));
    return error_skips_tests(failure->error) ||
           caught_error_is_benign(&(struct caught_error){outermost, broken, owner,
                                                         module_broken_in(import), failure->error,
                                                         lacks_module, lacks_name});
}

static struct failure failure_at(const struct span *import, const struct process_ending *ending)
{
    const struct span *outermost = import;
    for (const struct span *outer; (outer = import_passed_on_to(outermost));)
        outermost = outer;
    struct failure failure = {.import = import,
                              .error = import_error_type(import),
                              .catcher = catcher_of(outermost, ending),
                              .owner = importer_owner(import),
                              .circular = is_circular(import, outermost == import)};
    failure.kind = failure.catcher == CATCHER_NOBODY ? FAILURE_UNCAUGHT
                   : is_benign(&failure, outermost)  ? FAILURE_OPTIONAL
                                                     : FAILURE_ERROR;
    return failure;
}

/* Adds the repeats that were only counted to their failures. `by_site` finds a failure by its own
 * site, or by the site of an outer import that failed because of it. */
static void add_repeats(const struct profile *profile, const struct lookup *by_site)
{
    size_t count;
    const struct span **repeats = profile_counted_spans(profile, CATEGORY_REPEAT, &count);
    for (size_t i = 0; i < count; i++) {
        const struct args *args = repeats[i]->args;
        struct failure *failure = lookup_get(by_site, span_site_key(repeats[i]));
        if (!failure || arg_flag(args, KEY_SEARCH_ONLY) || arg_number(args, KEY_COUNT) < 0)
            continue;
        /* `from module import missing` finds the module in sys.modules, so its repeats are counted
         * as cached imports. */
        bool lacks_name = failure->import->name == repeats[i]->name &&
                          arg_list(failure->import->args, KEY_MISSING)->count &&
                          !arg_flag(failure->import->args, KEY_PARTIAL);
        if (arg_find(args, KEY_TOTAL_US) || lacks_name) {
            failure->count += (size_t)arg_number(args, KEY_COUNT);
            failure->total_ns += arg_number(args, KEY_TOTAL_US) * 1000;
        }
    }
    free(repeats);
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
        if (!import_error_type(imports[i]))
            continue;
        const struct span *outer = import_passed_on_to(imports[i]);
        if (outer)
            passed_on[outer->index] = true;
        imports[failed_count++] = imports[i];
    }

    struct failure *failures = arena_array(arena, failed_count, sizeof *failures);
    struct lookup by_site = {0}, by_outer_site = {0};
    const struct process_ending *endings = endings_find(arena, profile->trace);
    *count = 0;
    for (size_t i = 0; i < failed_count; i++) {
        const struct span *import = imports[i];
        if (passed_on[import->index])
            continue;
        struct lookup_key key = span_site_key(import);
        struct failure *failure = lookup_get(&by_site, key);
        if (!failure)
            lookup_put(&by_site, key, failure = &failures[(*count)++]);
        struct failure latest = failure_at(import, &endings[import->track->process->index]);
        bool counts = profile_counts(profile, import->track->process);
        latest.count = failure->count += counts;
        latest.total_ns = failure->total_ns += counts ? span_duration(import) : 0;
        if (!failure->import || latest.kind < failure->kind)
            *failure = latest;
        for (const struct span *outer = import; outer; outer = import_passed_on_to(outer))
            lookup_put(&by_outer_site, span_site_key(outer), failure);
    }
    add_repeats(profile, &by_outer_site);
    for (size_t i = 0; i < *count; i++)
        failures[i].count = failures[i].count ?: 1; /* it failed only outside the medians */
    lookup_free(&by_outer_site);
    SORT(failures, *count, by_seriousness);
    lookup_free(&by_site);
    free(imports);
    free(passed_on);
    return failures;
}
