/* The `finder` span on Python 2.7: one entry of a path, or one call of a finder or a path hook. */
#ifndef IMPORTTRACE_HOOK2_FINDER_SPAN_H
#define IMPORTTRACE_HOOK2_FINDER_SPAN_H

#include "hook/spans/spans.h"

struct finder_call {
    const char *role;
    const PyFrameObject *frame; /* of its Python function, once that has started */
    bool found;
};

/* An entry's finder is NULL: it is read from sys.path_importer_cache when it is needed. */
struct span *finder_open_in(struct span *module, const char *role, PyObject *finder,
                            PyObject *entry);

/* NULL if it is no finder's span. */
struct finder_call *finder_call_in(struct span *span);
PyObject *finder_entry(const struct span *span);

/* A new reference to the entry's finder, which is None for a directory. */
PyObject *finder_of_entry(const struct span *span);

/* Closes an entry in which the module was found. Nothing shows where that search ended and reading
 * began, so its time is left to the reading. Gives the time at which that starts. */
uint64_t finder_close_as_found(struct span *span);

#endif
