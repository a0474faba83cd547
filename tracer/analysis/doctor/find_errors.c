/* Follows each exception that made an import fail back to where it was raised. */
#include <stdlib.h>
#include <string.h>

#include "analysis/callers.h"
#include "analysis/doctor/import_error.h"
#include "analysis/doctor/invocation.h"
#include "analysis/doctor/source.h"
#include "analysis/evidence/benign.h"

/* Whether a failed import ran no module that failed, but lacked one. */
static bool is_missing_module(const struct span *import)
{
    return exception_lacks_module(import->args) && !last_in(import, has_failed);
}

static bool is_from_import(const struct span *span)
{
    return span->category == CATEGORY_IMPORT && arg_list(span->args, KEY_FROMLIST)->count;
}

/* The name that the exception in `outer` says this import lacked, or NULL. A module that has
 * __getattr__ leaves no other sign of it. */
static const char *name_refused(struct doctor *doctor, const struct span *import,
                                const struct args *outer)
{
    /* Python 2 gives the name without quotes, and nothing after it. */
    const char *name =
        text_quoted(doctor->arena, arg_text(outer, KEY_MESSAGE), "cannot import name '")
            ?: text_after(arg_text_or(outer, KEY_MESSAGE, ""), "cannot import name ");
    bool refused = name && import && is_from_import(import) &&
                   !arg_is(import->args, KEY_RESULT, RESULT_FAILED) &&
                   string_list_has(arg_list(import->args, KEY_FROMLIST), name);
    return refused ? name : NULL;
}

/* Whether the exception that `inner` ended in is the one that `outer` describes. */
static bool is_same(struct doctor *doctor, const struct span *inner, const struct args *outer,
                    bool inner_is_last)
{
    const char *error = arg_text(inner->args, KEY_ERROR),
               *message = arg_text(inner->args, KEY_MESSAGE);
    if (name_refused(doctor, inner, outer))
        return true;
    if (first_missing(inner))
        return inner_is_last && !arg_text(outer, KEY_MESSAGE) &&
               strcmp(arg_text_or(outer, KEY_ERROR, "ImportError"), "ImportError") == 0;
    if (error && error != arg_text_or(outer, KEY_ERROR, error))
        return false;
    return message && arg_text(outer, KEY_MESSAGE) ? message == arg_text(outer, KEY_MESSAGE)
                                                   : inner_is_last;
}

static const struct span *cause_of(struct doctor *doctor, const struct span *span)
{
    if (first_missing(span))
        return NULL;
    const struct span *cause = last_in(span, has_failed);
    if (cause && is_same(doctor, cause, span->args, cause == last_in(span, is_attempt)))
        return cause;
    const struct span *refused = last_in(span, is_from_import);
    if (name_refused(doctor, refused, span->args))
        return refused;
    return cause && source_handler_raises(doctor, cause) ? cause : NULL;
}

/* `outer` describes the exception at the top, where the span itself may not. */
static struct import_error follow(struct doctor *doctor, const struct span *top,
                                  const struct args *outer, bool *followed)
{
    struct import_error error = {.top = top};
    const struct span *span = top;
    do {
        followed[span->index] = true;
        error.root = span;
        error.missing = name_refused(doctor, span, outer);
        if (!error.broken && span->category == CATEGORY_MODULE)
            error.broken = span;
        outer = arg_text(span->args, KEY_ERROR) ? span->args : outer;
        span = error.missing ? NULL : cause_of(doctor, span);
    } while (span);
    error.missing = error.missing ? error.missing : first_missing(error.root);
    error.raised = error.root->category == CATEGORY_MODULE ? error.root : NULL;
    error.import = error.raised ? import_of(error.raised) : error.root;
    error.name = error.root->name;
    error.type = error.missing ? "ImportError" : arg_text(outer, KEY_ERROR);
    error.message = arg_text(outer, KEY_MESSAGE);
    return error;
}

/* Whether it is runpy's import of the package around the module of -m, which may be NULL. */
static bool is_parent_for_dash_m(const struct span *span, const char *run_module)
{
    return run_module && span->category == CATEGORY_IMPORT && !span->parent && *span->name &&
           (arg_is(span->args, KEY_IMPORTER, "runpy") ||
            arg_is(span->args, KEY_IMPORTER, "importlib.util")) &&
           name_is_within(run_module, span->name);
}

/* Of the meta-path finders that one search asks, the one that shows most. */
static bool says_more(const struct span *finder, const struct span *before)
{
    return !before || before->category != CATEGORY_FINDER || finder->first_child ||
           arg_flag(finder->args, KEY_FOUND) ||
           arg_text(finder->args, KEY_MODULE) != arg_text(before->args, KEY_MODULE);
}

/* `python -m NAME` that finds nothing to run: runpy exits with a message, and raises nothing.
 * Has no `root` if the module was found, and never has an `import`. */
static struct import_error error_of_dash_m(struct doctor *doctor, const struct process *process,
                                           const char *run_module)
{
    if (!run_module)
        return (struct import_error){0};
    const char *inside = name_join(doctor->arena, run_module, "__main__");
    const struct span *last = NULL;
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if (arg_is(span->args, KEY_IMPORTER, "__main__"))
            return (struct import_error){0};
        bool is_search =
            span->category == CATEGORY_FINDER && !span->parent &&
            (arg_is(span->args, KEY_MODULE, run_module) || arg_is(span->args, KEY_MODULE, inside));
        if (is_search ? says_more(span, last) : is_parent_for_dash_m(span, run_module))
            last = span;
    }
    if (!last || !process->end_reason || process->uncaught || arg_flag(last->args, KEY_FOUND))
        return (struct import_error){0};
    if (last->category == CATEGORY_IMPORT && !is_missing_module(last)) {
        const struct span *parent = find_module_span(doctor, process, last->name);
        if (!parent || arg_flag(parent->args, KEY_PACKAGE) ||
            module_state_of(parent) != MODULE_LOADED)
            return (struct import_error){0};
    }
    return (struct import_error){.root = last,
                                 .top = last,
                                 .name = arg_text_or(last->args, KEY_MODULE, run_module),
                                 .type = arg_text(last->args, KEY_ERROR),
                                 .message = arg_text(last->args, KEY_MESSAGE),
                                 .outcome = OUTCOME_FATAL};
}

/* How a process's own imports ended. Printing a traceback imports modules too, even the one that
 * has just failed, so the standard library's are no sign that the program went on. */
struct ending {
    const struct process_ending *known; /* the account, to which the source can only add */
    const struct span *last;            /* outside any module, and not by the standard library */
    const struct span *fatal;           /* whose exception nothing caught */
    const char *run_module;             /* of -m */
};

static bool is_by_traceback(const struct span *span)
{
    return arg_is(span->args, KEY_IMPORTER, "traceback") ||
           arg_is(span->args, KEY_VIA, via_names[VIA_C]);
}

static struct ending ending_of(struct doctor *doctor, const struct process_ending *known)
{
    const struct process *process = known->process;
    struct ending ending = {
        .known = known, .fatal = known->fatal, .run_module = invocation_of(doctor, process).module};
    for (size_t i = process->span_count; i-- > 0 && !(ending.last && ending.fatal);) {
        const struct span *span = process->spans[i];
        if (!is_attempt(span) || span->module || span_enclosing(span, CATEGORY_IMPORT) ||
            is_by_traceback(span))
            continue;
        if (!ending.fatal && process->uncaught &&
            (has_failed(span) || name_refused(doctor, span, process->uncaught)) &&
            is_same(doctor, span, process->uncaught, !ending.last))
            ending.fatal = span;
        if (!ending.last && site_owner(span) != OWNER_STDLIB)
            ending.last = span;
    }
    return ending;
}

/* A future carries a thread's exception to the main thread, which may die of it. */
static bool is_raised_again(const struct span *top, const struct ending *ending)
{
    const struct process *process = process_of(top);
    const char *message = arg_text(top->args, KEY_MESSAGE);
    return !ending->fatal && top->track->id != process->pid && message &&
           arg_is(process->uncaught, KEY_MESSAGE, message);
}

/* Whether the function that caught it raised an ImportError of its own, and a runner showed that.
 */
static bool is_reported_anew(struct doctor *doctor, const struct span *top)
{
    const struct process *process = process_of(top);
    for (size_t i = 0; i < process->reported_count; i++) {
        const struct args *exception = process->reported[i].args;
        bool same_calls = strstr(arg_text_or(exception, KEY_ERROR, ""), "ImportError") ||
                          arg_is(exception, KEY_ERROR, "ModuleNotFoundError");
        for (size_t k = 0; k < 2; k++) {
            struct caller raiser = caller_at(exception, k), importer = caller_at(top->args, k);
            same_calls &= raiser.file && raiser.file == importer.file &&
                          raiser.function == importer.function &&
                          (!k || raiser.line == importer.line);
        }
        if (same_calls && caller_at(top->args, 0).may_catch) {
            doctor_account_for(doctor, exception);
            return true;
        }
    }
    return false;
}

static enum outcome outcome_of(struct doctor *doctor, const struct span *top,
                               const struct ending *ending)
{
    enum catcher catcher = catcher_of(top, ending->known);
    if (top->module && !runner_of(top))
        return OUTCOME_CAUGHT;
    if (top == ending->fatal || is_parent_for_dash_m(top, ending->run_module) ||
        is_raised_again(top, ending))
        return OUTCOME_FATAL;
    if ((runner_of(top) && !error_skips_tests(arg_text(top->args, KEY_ERROR))) ||
        is_reported_anew(doctor, top))
        return OUTCOME_REPORTED;
    bool watched =
        !ending->known->unwatched[UNWATCHED_UNCAUGHT] && ending->known->kind != ENDING_UNKNOWN;
    enum guard guard = site_owner(top) == OWNER_USER ? source_guard(doctor, top) : GUARD_UNKNOWN;
    if (guard == GUARD_UNKNOWN)
        return catcher == CATCHER_UNKNOWN ||
                       (catcher == CATCHER_RUNNER && arg_is(top->args, KEY_IMPORTER, "__main__"))
                   ? OUTCOME_UNKNOWN
                   : OUTCOME_CAUGHT;
    if (guard == GUARD_TRY)
        return top == ending->last && source_handler_raises(doctor, top) ? OUTCOME_FATAL
                                                                         : OUTCOME_CAUGHT;
    bool in_script =
        arg_is(top->args, KEY_IMPORTER, "__main__") && !arg_text(top->args, KEY_FUNCTION);
    bool unseen = !watched || arg_is(top->args, KEY_ERROR, "SystemExit");
    return unseen && in_script && top == ending->last ? OUTCOME_FATAL : OUTCOME_UNKNOWN;
}

struct collection {
    struct import_error *errors;
    size_t count;
    struct lookup by_site; /* one more than the index */
};

static void collect(struct doctor *doctor, struct collection *found, struct import_error error)
{
    struct lookup_key key = span_site_key(error.root);
    uintptr_t known = (uintptr_t)lookup_get(&found->by_site, key);
    if (!known) {
        ARENA_APPEND(doctor->arena, found->errors, found->count, error);
        lookup_put(&found->by_site, key, (void *)found->count);
        return;
    }
    struct import_error *first = &found->errors[known - 1];
    if (error.outcome < first->outcome ||
        (error.outcome == first->outcome && error_severity(&error) < error_severity(first)))
        *first = error;
}

struct import_error *errors_find(struct doctor *doctor, size_t *count)
{
    struct collection found = {0};
    bool *followed = memory_array(doctor->profile->trace->span_count, sizeof *followed);
    for (size_t p = 0; p < doctor->profile->process_count; p++) {
        const struct process *process = doctor->profile->processes[p];
        struct ending ending = ending_of(doctor, evidence_of(doctor->evidence, process));
        for (size_t i = 0; i < process->span_count; i++) {
            const struct span *span = process->spans[i];
            if (followed[span->index] || !(has_failed(span) || span == ending.fatal) ||
                (is_parent_for_dash_m(span, ending.run_module) && is_missing_module(span)))
                continue;
            struct import_error error =
                follow(doctor, span, span == ending.fatal ? process->uncaught : NULL, followed);
            error.outcome = outcome_of(doctor, span, &ending);
            if (!arg_is(span->args, KEY_IMPORTER, "traceback"))
                collect(doctor, &found, error);
        }
        struct import_error unrun = error_of_dash_m(doctor, process, ending.run_module);
        if (unrun.root)
            ARENA_APPEND(doctor->arena, found.errors, found.count, unrun);
    }
    lookup_free(&found.by_site);
    free(followed);
    *count = found.count;
    return found.errors;
}
