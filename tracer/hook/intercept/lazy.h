/* PEP 810 lazy imports: their declarations, and which one a later import reifies. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_LAZY_H
#define IMPORTTRACE_HOOK_INTERCEPT_LAZY_H

#include "hook/site.h"

/* The declaration that the interpreter is reifying with these arguments, or NULL. */
const struct site *lazy_find(PyObject *name, PyObject *fromlist, PyObject *globals);

/* The placeholder that this thread has begun to reify, or NULL. */
void lazy_set_reifying(const void *placeholder);

#endif
