/* Finds the traceback that an -X importtime log ends in. Both go to standard error. */
#ifndef IMPORTTRACE_TRACE_READ_IMPORTTIME_CRASH_H
#define IMPORTTRACE_TRACE_READ_IMPORTTIME_CRASH_H

#include "trace/read/builder.h"

/* Of the latest traceback. Its texts are the trace's own. */
struct log_crash {
    bool in_frames;   /* the line with the exception is still to come */
    size_t margin;    /* before each of its lines: a time stamp, or the bar of an exception group */
    bool reaches_top; /* its first frame is the program's outermost */
    const char *file, *error, *message;
    int64_t line;
    size_t loads_since;
};

/* Takes a line that -X importtime did not write, and may change it. */
void log_crash_read(struct log_crash *crash, struct builder *builder, char *text);

/* Gives the process its uncaught exception, if it had one, and starts afresh. */
void log_crash_end(struct log_crash *crash, struct builder *builder, struct process *process);

#endif
