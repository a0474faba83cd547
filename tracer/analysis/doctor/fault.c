#include "analysis/doctor/fault.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/doctor/launch.h"
#include "analysis/doctor/source.h"

static bool is_attempt(const struct span *span)
{
    return span->category == CATEGORY_IMPORT || span->category == CATEGORY_MODULE;
}

static const char *first_missing(const struct span *span)
{
    const struct string_list *missing = arg_list(span->args, KEY_MISSING);
    return span->category == CATEGORY_IMPORT && missing->count ? missing->items[0] : NULL;
}

static bool has_failed(const struct span *span)
{
    return is_attempt(span) && (arg_is(span->args, KEY_RESULT, "failed") ||
                                arg_is(span->args, KEY_RESULT, "raised") || first_missing(span));
}

static const struct span *last_in(const struct span *outer, bool (*wanted)(const struct span *))
{
    const struct span *last = NULL;
    for (const struct span *span = outer->first_child; span;
         span = span_next_within(outer, span, !is_attempt(span)))
        if (wanted(span))
            last = span;
    return last;
}

const struct span *last_failure_in(const struct span *span)
{
    return last_in(span, has_failed);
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
    const char *name =
        text_quoted(doctor->arena, arg_text(outer, KEY_MESSAGE), "cannot import name '");
    bool refused = name && import && is_from_import(import) &&
                   !arg_is(import->args, KEY_RESULT, "failed") &&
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
    const struct span *cause = last_failure_in(span);
    if (cause && is_same(doctor, cause, span->args, cause == last_in(span, is_attempt)))
        return cause;
    const struct span *refused = last_in(span, is_from_import);
    if (name_refused(doctor, refused, span->args))
        return refused;
    return cause && source_gives_up(doctor, cause) ? cause : NULL;
}

/* `outer` describes the exception at the top, where the span itself may not. */
static struct fault follow(struct doctor *doctor, const struct span *top, const struct args *outer,
                           bool *followed)
{
    struct fault fault = {.top = top};
    const struct span *span = top;
    do {
        followed[span->index] = true;
        fault.root = span;
        fault.missing = name_refused(doctor, span, outer);
        if (!fault.broken && span->category == CATEGORY_MODULE)
            fault.broken = span;
        outer = arg_text(span->args, KEY_ERROR) ? span->args : outer;
        span = fault.missing ? NULL : cause_of(doctor, span);
    } while (span);
    fault.missing = fault.missing ? fault.missing : first_missing(fault.root);
    fault.raised = fault.root->category == CATEGORY_MODULE ? fault.root : NULL;
    fault.import = fault.raised ? import_of(fault.raised) : fault.root;
    fault.name = fault.root->name;
    fault.error = fault.missing ? "ImportError" : arg_text(outer, KEY_ERROR);
    fault.message = arg_text(outer, KEY_MESSAGE);
    return fault;
}

/* How a process's own imports ended. Printing a traceback imports modules too, even the one that
 * has just failed, so the standard library's are no sign that the program went on. */
struct ending {
    const struct span *last;  /* outside any module, and not by the standard library */
    const struct span *fatal; /* whose exception nothing caught */
    const char *run_module;   /* of -m */
};

static bool is_by_traceback(const struct span *span)
{
    return arg_is(span->args, KEY_IMPORTER, "traceback") || arg_is(span->args, KEY_VIA, "c");
}

static struct ending ending_of(struct doctor *doctor, const struct process *process)
{
    struct ending ending = {.run_module = launch_of(doctor, process).module};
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
    /* A handler that raises an ImportError of its own, as Django's manage.py does. */
    if (!ending.fatal && ending.last && has_failed(ending.last) &&
        arg_is(process->uncaught, KEY_ERROR, "ImportError"))
        ending.fatal = ending.last;
    return ending;
}

static enum fate fate_of(struct doctor *doctor, const struct span *top, const struct ending *ending)
{
    const struct process *process = process_of(top);
    if (top->module)
        return FATE_CAUGHT;
    if (top == ending->fatal || is_parent_for_dash_m(top, ending->run_module))
        return FATE_FATAL;
    bool watched = arg_flag(process->header, KEY_AUDIT) && process->end_reason;
    enum guard guard = site_owner(top) == OWNER_USER ? source_guard(doctor, top) : GUARD_UNKNOWN;
    if (guard == GUARD_UNKNOWN)
        return watched || top != ending->last ? FATE_CAUGHT : FATE_UNKNOWN;
    if (guard == GUARD_TRY)
        return top == ending->last && source_gives_up(doctor, top) ? FATE_FATAL : FATE_CAUGHT;
    bool in_script =
        arg_is(top->args, KEY_IMPORTER, "__main__") && !arg_text(top->args, KEY_FUNCTION);
    bool unseen = !watched || arg_is(top->args, KEY_ERROR, "SystemExit");
    return unseen && in_script && top == ending->last ? FATE_FATAL : FATE_UNKNOWN;
}

struct collection {
    struct fault *faults;
    size_t count;
    struct lookup by_site; /* one more than the index */
};

static void collect(struct collection *found, struct fault fault)
{
    struct lookup_key key = span_site_key(fault.root);
    uintptr_t known = (uintptr_t)lookup_get(&found->by_site, key);
    if (!known) {
        APPEND(found->faults, found->count, fault);
        lookup_put(&found->by_site, key, (void *)found->count);
        return;
    }
    struct fault *first = &found->faults[known - 1];
    if (fault.fate < first->fate ||
        (fault.fate == first->fate && fault_severity(&fault) < fault_severity(first)))
        *first = fault;
}

struct fault *faults_find(struct doctor *doctor, size_t *count)
{
    struct collection found = {0};
    bool *followed = memory_array(doctor->profile->trace->span_count, sizeof *followed);
    for (size_t p = 0; p < doctor->profile->process_count; p++) {
        const struct process *process = doctor->profile->processes[p];
        struct ending ending = ending_of(doctor, process);
        for (size_t i = 0; i < process->span_count; i++) {
            const struct span *span = process->spans[i];
            if (followed[span->index] || !(has_failed(span) || span == ending.fatal) ||
                (is_parent_for_dash_m(span, ending.run_module) && is_absence(span)))
                continue;
            struct fault fault =
                follow(doctor, span, span == ending.fatal ? process->uncaught : NULL, followed);
            fault.fate = fate_of(doctor, span, &ending);
            if (!arg_is(span->args, KEY_IMPORTER, "traceback"))
                collect(&found, fault);
        }
        struct fault unrun = ending.run_module ? fault_of_dash_m(doctor, process, ending.run_module)
                                               : (struct fault){0};
        if (unrun.root)
            APPEND(found.faults, found.count, unrun);
    }
    lookup_free(&found.by_site);
    free(followed);
    *count = found.count;
    return found.faults;
}
