/* Reads the JSON events of one file into a model. */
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

#endif
