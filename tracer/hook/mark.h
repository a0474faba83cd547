/* importtrace.mark: a named instant. */
#ifndef IMPORTTRACE_HOOK_MARK_H
#define IMPORTTRACE_HOOK_MARK_H

#include "hook/peek.h"

PyObject *mark_record(PyObject *module, PyObject *name);

#endif
