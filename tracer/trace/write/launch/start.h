/* What a trace says of a Python that a command starts. */
#ifndef IMPORTTRACE_TRACE_WRITE_LAUNCH_START_H
#define IMPORTTRACE_TRACE_WRITE_LAUNCH_START_H

#include "trace/write/launch/launch.h"
#include "trace/write/writer.h"

/* What keeps the switches from sending its trace to that absolute destination, or NULL. */
const char *start_obstacle(const struct python_start *start, const char *destination);

/* False where no trace could be matched with it, and nothing shows that it has none. */
bool start_can_be_judged(const struct python_start *start, const char *obstacle);

/* Members of an importtrace_child event. */
void start_write(struct writer *writer, const struct python_start *start, const char *obstacle);

#endif
