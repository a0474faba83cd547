/* From 3.13, Python imports some forty modules to print an uncaught exception. The program has
 * ended by then, so they belong in no figure. */
#ifndef IMPORTTRACE_TRACE_READ_TRACEBACK_IMPORTS_H
#define IMPORTTRACE_TRACE_READ_TRACEBACK_IMPORTS_H

#include "trace/model.h"

/* Takes their spans off the tracks and moves them past `span_count`, where only the export of every
 * event looks. What its `atexit` handlers and threads import stays. */
void traceback_imports_drop(struct process *process);

#endif
