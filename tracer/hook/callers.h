/* The calls that led to an import, for one that is made on someone else's behalf. */
#ifndef IMPORTTRACE_HOOK_CALLERS_H
#define IMPORTTRACE_HOOK_CALLERS_H

#include "hook/compat/compat.h"
#include "trace/write/writer.h"

/* From `frame` outwards, as far as the body of the module that is loading. Accepts NULL. */
void callers_write(struct writer *writer, struct frame *frame, bool with_handlers);

/* For a module that runs without an import. */
void callers_write_past_importlib(struct writer *writer);

void callers_write_traceback(struct writer *writer, PyObject *traceback);

#endif
