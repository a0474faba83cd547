/* Records which imported names were read by code that ran. It watches the program's own modules,
 * and with the `uses` setting, libraries too. Nothing here runs while their functions do. */
#ifndef IMPORTTRACE_HOOK_USES_USES_H
#define IMPORTTRACE_HOOK_USES_USES_H

#include "hook/spans/import_span.h"

/* Before an import statement runs. If it is at the top level of a module to be watched, this starts
 * to watch that, and sets the import's `is_watched` and `guarded`. In a function of such a module,
 * it notes what the function may read from its imports. */
void uses_before_statement(struct import *import);

/* Writes what has run in one module, whose body has just ended. `code` may be any object. */
void uses_record_body(PyObject *code, struct text module);

/* Writes what has run in all of them. `reason` is MARK_READY, END_EXIT or END_STOP. */
void uses_record_all(const char *reason);

#endif
