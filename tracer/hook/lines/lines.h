/* Splits the time of a module's body by statement and by callee. */
#ifndef IMPORTTRACE_HOOK_LINES_LINES_H
#define IMPORTTRACE_HOOK_LINES_LINES_H

#include "hook/intercept/hooks.h"

/* For each interpreter, when tracing with lines starts and when any tracing stops. */
void lines_start(void);
void lines_stop(void);

/* Runs a call of exec as a `body` span. False, with nothing done, if it is not to be split. */
bool lines_run_body(const struct call *call, struct span *parent, PyObject **result);

#endif
