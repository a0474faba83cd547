/* The `import` span: one statement or call, from its site to its outcome. */
#ifndef IMPORTTRACE_HOOK_IMPORT_SPAN_H
#define IMPORTTRACE_HOOK_IMPORT_SPAN_H

#include "hook/resolve.h"
#include "hook/spans.h"

/* The objects are borrowed from the call. */
struct import {
    struct request request;
    PyObject *fromlist;
    struct frame *site;
    const struct declaration *declaration;
    enum via via;
};

extern const struct span_kind import_kind;

/* `frame` is the current one. */
struct span *import_open(const struct import *import, struct span *parent, struct frame *frame);

/* Closes the span, or only counts it if it is a repeated hit. Gives `result` back. */
PyObject *import_close(struct span *span, PyObject *result);

/* The import that `span` is a direct part of, or NULL. Accepts NULL. */
struct span *import_around(struct span *span);
void import_mark_loaded(struct span *span);

/* The part that the module `name` plays in an import whose start is written. */
const char *import_step(struct span *span, PyObject *name);

#endif
