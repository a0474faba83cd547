/* The exception handlers around a frame's current instruction. */
#ifndef IMPORTTRACE_HOOK_COMPAT_HANDLERS_H
#define IMPORTTRACE_HOOK_COMPAT_HANDLERS_H

#include "hook/compat/compat.h"

/* Whether it is inside `try` or `with`. */
bool frame_is_guarded(struct frame *frame);

/* Whether it is in a `try` with an `except`, or in a `with` of code that names `suppress` or a test
 * framework's `raises`. Which exceptions they take is not read. */
bool frame_may_catch(struct frame *frame);

struct frame *frame_of_object(PyFrameObject *object);

#endif
