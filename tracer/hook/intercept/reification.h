/* Keeps the reification of a lazy import as it is untraced.
 *
 * While it reifies a dotted name, the interpreter asks whether __import__ is its own. If not, it
 * loads `a.b` where `a` would do, and binds submodules differently. So it has its fast path back at
 * those moments: after the import, and for a plain `lazy import a.b` before it too. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_REIFICATION_H
#define IMPORTTRACE_HOOK_INTERCEPT_REIFICATION_H

#include "hook/spans/import_span.h"

/* Gives false if reifications cannot be watched. The fast path must then stay as it is. */
bool reification_watch(void);

/* The dotted name's placeholder, if this thread is reifying one. */
struct reification {
    const void *placeholder;
    bool is_plain; /* `lazy import a.b`, whose import does not come through __import__ */
};

/* These two go around an import, so that the statements inside it are seen. */
struct reification reification_suspend(void);
void reification_resume(struct reification reification, PyObject *imported);

/* Describes the import of `name` by a plain reification. */
struct import reification_import(PyObject *name);

#endif
