/* Splits the time of a module's body by statement and by callee. */
#ifndef IMPORTTRACE_HOOK_LINES_LINES_H
#define IMPORTTRACE_HOOK_LINES_LINES_H

#include "hook/intercept/hooks.h"

/* For each interpreter, when tracing with lines starts and when any tracing stops. */
void lines_start(void);
void lines_stop(void);

struct body_run {
    PyObject *code; /* or whatever else exec was given, or NULL */
    PyObject *(*start)(const void *context);
    const void *context;
};

/* Runs it as a `body` span. False, with nothing done, if it is not to be split. */
bool lines_run_body(struct body_run run, struct span *parent, PyObject **result);

#endif
