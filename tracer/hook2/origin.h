/* Where a module came from. Python 2.7 has no specs, so it is told from the module's file. */
#ifndef IMPORTTRACE_HOOK2_ORIGIN_H
#define IMPORTTRACE_HOOK2_ORIGIN_H

#include "hook/peek.h"
#include "trace/write/writer.h"

/* Whether a `__file__` is bytecode. */
bool origin_is_bytecode(PyObject *file);

/* Writes `origin`, `kind`, `loader` and the state of the bytecode. Any object may be NULL. */
void origin_write(struct writer *writer, PyObject *file, PyObject *loader, bool ran_code);

#endif
