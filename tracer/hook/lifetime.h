/* The two ends of the process: its .pth files, and the exits that skip finalization. */
#ifndef IMPORTTRACE_HOOK_LIFETIME_H
#define IMPORTTRACE_HOOK_LIFETIME_H

#include "hook/hooks.h"

/* Makes the call inside a `startup` span for the .pth file at `path`. */
PyObject *lifetime_call_as_startup(const struct call *call, PyObject *path);

#endif
