/* Waits for import locks, as spans of their own. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_LOCKS_H
#define IMPORTTRACE_HOOK_INTERCEPT_LOCKS_H

#include "hook/intercept/hooks.h"

/* Makes a call that takes a lock, and records it if it waited. `name` is NULL for the global one.
 */
PyObject *lock_call_timing_wait(const struct call *call, struct span *parent, PyObject *name,
                                bool known_to_wait);

#endif
