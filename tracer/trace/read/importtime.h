/* Builds a model from the log of `python -X importtime`, or of `-X importtime=2`. */
#ifndef IMPORTTRACE_TRACE_READ_IMPORTTIME_H
#define IMPORTTRACE_TRACE_READ_IMPORTTIME_H

#include "trace/read/events.h"

enum {
    MOST_BYTES_BEFORE_LOG = 64 * 1024 * 1024
};

/* As events_read, but it leaves `cause` alone for a file that is not such a log. */
enum events_result importtime_read(struct builder *builder, FILE *stream, const char *path,
                                   char *cause, size_t cause_size);

#endif
