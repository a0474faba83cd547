/* Puts the hooks in place, and takes them out. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_INSTALL_H
#define IMPORTTRACE_HOOK_INTERCEPT_INSTALL_H

#include "hook/intercept/hooks.h"

/* These work on the current interpreter. */
void hooks_install(const struct settings *settings);
void hooks_remove(void);

/* Names the functions that could not be hooked, once, on stderr and in the trace. */
void hooks_report_failures(void);

/* For importlib and zipimport, which may load, or load again, after tracing began. */
void hooks_install_in_new_module(PyObject *name, PyObject *namespace);

/* Takes all hooks out for the length of the call, so that what it imports costs no more stack. */
PyObject *call_unhooked(const struct call *call);

/* Says in the trace, once, what it cannot show. */
void hooks_note_blind_spot(const char *message);

#endif
