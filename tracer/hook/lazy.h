/* PEP 810 lazy imports: their declarations, and which one a later import reifies. */
#ifndef IMPORTTRACE_HOOK_LAZY_H
#define IMPORTTRACE_HOOK_LAZY_H

#include "hook/compat/compat.h"
#include "trace/write/writer.h"

struct declaration;

/* The declaration that the interpreter is reifying with these arguments, or NULL. */
const struct declaration *lazy_find(PyObject *name, PyObject *fromlist, PyObject *globals);

void lazy_write_declared_site(struct writer *writer, const struct declaration *declaration);

#endif
