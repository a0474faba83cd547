/* Waits for the import system's locks, and who held them. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_LOCKS_H
#define IMPORTTRACE_HOOK_INTERCEPT_LOCKS_H

#include "hook/intercept/hooks.h"

/* Makes the call of _imp. A wait becomes a `lock` span inside `parent`, which may be NULL. */
PyObject *global_lock_acquire(const struct call *call, struct span *parent);

#endif
