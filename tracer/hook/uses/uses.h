/* Records who uses the names that module-level imports bind. Only with the `uses` setting. */
#ifndef IMPORTTRACE_HOOK_USES_USES_H
#define IMPORTTRACE_HOOK_USES_USES_H

#include "hook/spans/import_span.h"

/* Before a statement runs: sets its `binding`, or `guarded`, or neither. */
void uses_number(struct import *import);

/* Once it has its module, and is about to store the names. `body` is the start of the module span
 * around it, or 0. */
void uses_watch(const struct import *import, uint64_t body);

/* Around importlib's load of a module, which is NULL if that failed. */
void uses_before_load(void);
void uses_after_load(PyObject *name, PyObject *module);

void uses_stop(void);

#endif
