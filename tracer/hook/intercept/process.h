/* What runs before the program: .pth and .start files. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_PROCESS_H
#define IMPORTTRACE_HOOK_INTERCEPT_PROCESS_H

#include "hook/intercept/hooks.h"

/* Makes the call inside a `startup` span for the .pth file at `path`. */
PyObject *call_as_startup(const struct call *call, PyObject *path);

#endif
