/* Whether the exception in sys.last_value ended the program. */
#ifndef IMPORTTRACE_HOOK_FATAL_EXCEPTION_H
#define IMPORTTRACE_HOOK_FATAL_EXCEPTION_H

#include "hook/compat/compat.h"

/* The traceback may be NULL. */
bool exception_was_fatal(PyObject *exception, PyObject *traceback);

#endif
