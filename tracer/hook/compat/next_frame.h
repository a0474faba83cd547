/* Wraps one run of code that C starts with PyEval_EvalCode, where there is no function to hook. */
#ifndef IMPORTTRACE_HOOK_COMPAT_NEXT_FRAME_H
#define IMPORTTRACE_HOOK_COMPAT_NEXT_FRAME_H

#include "hook/compat/compat.h"

typedef PyObject *frame_wrapper(const void *evaluation, struct frame *frame);

/* The next frame with these globals goes to `wrapper`, which must call next_frame_run. The
 * interpreter has its own evaluator back by then. Does nothing while another wrapper waits. */
void next_frame_wrap(PyObject *globals, frame_wrapper *wrapper);
PyObject *next_frame_run(const void *evaluation);

#endif
