/* The recorder's own time. A trace is read with it in every duration, as the clock saw them. */
#ifndef IMPORTTRACE_TRACE_RECORDER_TIME_H
#define IMPORTTRACE_TRACE_RECORDER_TIME_H

#include "trace/model.h"

/* Sets the spans' `recorder_us` and the process's `recorder_ns`, once all spans have ended. */
void recorder_time_find(struct process *process);

/* From now on, durations and `import_ns` are without it. Starts and ends stay as they were. */
void recorder_time_leave_out(struct trace *trace);

/* The part that lies in the span, and in none of its children. */
int64_t span_own_recorder_ns(const struct span *span);

#endif
