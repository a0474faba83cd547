#include "analysis/evidence/exceptions.h"

#include <string.h>

#include "analysis/owner.h"

const char *import_error_type(const struct span *span)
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
    return arg_is(other, KEY_ERROR, import_error_type(import)) &&
           (!message || message == arg_text_or(other, KEY_MESSAGE, message));
}

const struct span *import_passed_on_to(const struct span *import)
{
    const struct span *outer = span_enclosing(import, CATEGORY_IMPORT);
    if (!outer || !import_error_type(outer) || !is_same_exception(import, outer->args))
        return NULL;
    /* Without a message to compare, only the last import can be the cause. */
    if (!arg_text(import->args, KEY_MESSAGE))
        for (const struct span *next = import->next_sibling; next; next = next->next_sibling)
            if (next->category == CATEGORY_IMPORT && next->name != import->name)
                return NULL;
    return outer;
}

/* The same exception may have been caught before, and printing it can import the module again. */
const struct span *import_that_raised_uncaught(const struct process *process)
{
    for (size_t i = process->uncaught ? process->span_count : 0; i-- > 0;) {
        const struct span *span = process->spans[i];
        if (!span->module && span->track->id == process->pid &&
            span->start_ns <= process->uncaught_ns && import_error_type(span) &&
            is_same_exception(span, process->uncaught) && !import_passed_on_to(span))
            return span;
    }
    /* A handler that raises an ImportError of its own, as Django's manage.py does. */
    return arg_is(process->uncaught, KEY_ERROR, "ImportError") ? import_that_failed_last(process)
                                                               : NULL;
}

const struct span *import_first_cause(const struct span *import)
{
    for (;;) {
        const struct span *cause = NULL;
        for (const struct span *span = import->first_child; span;
             span = span_next_within(import, span, span->category != CATEGORY_IMPORT))
            if (import_error_type(span) && import_passed_on_to(span))
                cause = span;
        if (!cause)
            return import;
        import = cause;
    }
}

/* Printing a traceback imports modules too, so the standard library's are no sign of life. */
const struct span *import_that_failed_last(const struct process *process)
{
    for (size_t i = process->span_count; i-- > 0;) {
        const struct span *span = process->spans[i];
        if (span->category == CATEGORY_IMPORT && !span->parent && span->track->id == process->pid &&
            arg_text(span->args, KEY_FILE) && !arg_is(span->args, KEY_VIA, via_names[VIA_C]) &&
            owner_of(process, arg_text(span->args, KEY_IMPORTER), arg_text(span->args, KEY_FILE)) !=
                OWNER_STDLIB)
            return import_error_type(span) ? span : NULL;
    }
    return NULL;
}
