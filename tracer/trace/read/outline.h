/* An outline is a trace that has only what relates its processes to each other. That of thousands
 * of files is small enough to keep while each is read in turn. */
#ifndef IMPORTTRACE_TRACE_READ_OUTLINE_H
#define IMPORTTRACE_TRACE_READ_OUTLINE_H

#include "trace/read/builder.h"

/* Copies each process with its family, its times, its ending and its first `ready` marks. */
void outline_add(struct builder *outline, const struct trace *trace);

#endif
