/* CPython's private headers. Only this folder includes it, and before any other header. */
#ifndef IMPORTTRACE_HOOK_COMPAT_INTERNALS_H
#define IMPORTTRACE_HOOK_COMPAT_INTERNALS_H

#define Py_BUILD_CORE_MODULE 1
#include "hook/peek.h"

#define PYTHON(minor) (PY_MINOR_VERSION >= (minor))

#if PYTHON(14)
#include <internal/pycore_interpframe.h>
#elif PYTHON(11)
#include <internal/pycore_frame.h>
#else
#include <frameobject.h>
#endif
#include <internal/pycore_call.h>
#include <internal/pycore_interp.h>
#if PYTHON(15)
#include <internal/pycore_lazyimportobject.h>
#include <internal/pycore_tstate.h>
#endif
#include <opcode.h>

#if PYTHON(13)
#define thread_state PyThreadState_GetUnchecked
#else
#define thread_state _PyThreadState_UncheckedGet
#endif

int frame_opcode(struct frame *frame);

/* For _PyCode_CheckLineNumber to move through. */
PyCodeAddressRange line_table_start(const PyCodeObject *code);

#endif
