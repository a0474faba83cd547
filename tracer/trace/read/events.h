/* Reads one file into a model: JSON events, or the log of `python -X importtime` or `=2`. */
#ifndef IMPORTTRACE_TRACE_READ_EVENTS_H
#define IMPORTTRACE_TRACE_READ_EVENTS_H

#include <stdio.h>

#include "trace/read/builder.h"

/* How the writer begins a trace. */
#define HEADER_START "{\"ph\":\"M\",\"name\":\"" META_HEADER "\""

enum events_result {
    EVENTS_READ,
    EVENTS_FOREIGN, /* it does not start like a trace, and nothing was added */
    EVENTS_REFUSED
};

/* Unless the result is EVENTS_READ, `cause` says why. */
enum events_result events_read(struct builder *builder, FILE *stream, const char *path, char *cause,
                               size_t cause_size);

enum {
    MOST_BYTES_BEFORE_LOG = 64 * 1024 * 1024
};

/* As events_read, but it leaves `cause` alone for a file that is not such a log. */
enum events_result importtime_read(struct builder *builder, FILE *stream, const char *path,
                                   char *cause, size_t cause_size);

#endif
