/* Applies the rule of trace/write/redact.h to what was recorded without it. The environment is not
 * known by now, and paths are looked for on this machine. */
#ifndef IMPORTTRACE_TRACE_READ_UNREDACTED_H
#define IMPORTTRACE_TRACE_READ_UNREDACTED_H

#include "trace/model.h"

/* Does nothing if the header says `redacted`. */
void unredacted_clean(struct trace *trace, struct process *process);

#endif
