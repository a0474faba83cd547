/* The `import` span: one statement or call, from its site to its outcome. */
#ifndef IMPORTTRACE_HOOK_SPANS_IMPORT_SPAN_H
#define IMPORTTRACE_HOOK_SPANS_IMPORT_SPAN_H

#include "hook/site.h"
#include "hook/spans/resolve.h"
#include "hook/spans/spans.h"

/* The objects are borrowed from the call. */
struct import {
    struct request request;
    PyObject *fromlist;
    struct frame *site;
    const struct site *declaration; /* of a lazy import */
    enum via via;
    bool is_watched, guarded; /* see uses/uses.h */
};

/* `frame` is the current one. */
struct span *import_open(const struct import *import, struct span *parent, struct frame *frame);

/* For a statement in a function, which may run millions of times. If it has been a hit before, this
 * gives its fingerprint, and stands in for import_open. Otherwise it gives 0. */
uint64_t import_open_repeat(const struct import *import, struct span *parent);
PyObject *import_close_repeat(struct frame *site, uint64_t fingerprint, PyObject *result);

/* For Python 2's level -1: how its relative attempt ended, or NULL if there was none. */
void import_set_relative(struct span *span, const char *outcome);

/* Closes the span, or only counts it if it is a repeated hit. Gives `result` back. */
PyObject *import_close(struct span *span, PyObject *result);

/* Pickle is about to import a class's module. */
void import_expect_unpickling(PyObject *module, PyObject *name);

#endif
