/* Sees Python functions start and return, through the thread's profile function. A profiler of the
 * program's own goes on getting its events, and sys.getprofile() still gives it. */
#ifndef IMPORTTRACE_HOOK2_COMPAT_CALLS_H
#define IMPORTTRACE_HOOK2_COMPAT_CALLS_H

#include "hook/compat/compat.h"

/* `result` is NULL at a call, and if the function raised. */
typedef void call_listener(PyFrameObject *frame, bool returns, PyObject *result);

/* For this thread. NULL ends it. */
void calls_listen(call_listener *listener);

#endif
