/* Follows one call of import.c's import_module_level, by the names that it looks up in sys.modules.
 * For `import os.path` at level -1 in the package `shop`, with nothing loaded yet, they are:
 *
 *     shop        the parent
 *     shop.os     the relative attempt. It is absent, so a search begins
 *     os          the absolute attempt, which shows that the search found nothing
 *     shop.os     being marked with None, which shows that `os` has loaded
 *     os.path     the tail
 *
 * A module's span ends when the next step is looked up, or when the call returns. */
#ifndef IMPORTTRACE_HOOK2_STEPS_H
#define IMPORTTRACE_HOOK2_STEPS_H

#include "hook/spans/resolve.h"
#include "hook/spans/spans.h"

/* Opens a scope inside the import, for the time of the call. */
struct span *steps_open(struct span *import, const struct request *request, struct frame *frame);

/* Gives the outcome of the relative attempt of level -1, or NULL if there was none. */
const char *steps_close(struct span *scope, PyObject *result);

/* `top` is the current span, and is anchored to the current frame. `value` is NULL for a miss. */
void steps_on_lookup(struct span *top, PyObject *key, PyObject *value);

#endif
