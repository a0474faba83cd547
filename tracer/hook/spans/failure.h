/* How an exception appears in the trace. */
#ifndef IMPORTTRACE_HOOK_SPANS_FAILURE_H
#define IMPORTTRACE_HOOK_SPANS_FAILURE_H

#include "hook/spans/spans.h"

/* Writes `error` alone. It has the shape of a span_kind's write_outcome. */
void failure_write_type(struct writer *writer, struct span *span, struct failure failure);

/* Adds the message if it is about an import, since others may hold secrets, and the place: the
 * traceback's first entry outside importlib. */
void failure_write(struct writer *writer, struct failure failure);

/* The same, with `message` for any other type. */
void failure_write_with_message(struct writer *writer, struct failure failure, PyObject *message);

/* NULL for anything but a traceback. */
static inline PyTracebackObject *failure_entry(PyObject *traceback)
{
    return traceback && PyTraceBack_Check(traceback) ? (PyTracebackObject *)traceback : NULL;
}

/* Borrowed. */
static inline PyObject *failure_innermost_entry(PyObject *traceback)
{
    PyTracebackObject *entry = failure_entry(traceback);
    while (entry && entry->tb_next)
        entry = entry->tb_next;
    return (PyObject *)entry;
}

#endif
