/* Reads a pipe as it arrives, so that limits apply at once and nothing is spooled to disk. */
#ifndef IMPORTTRACE_TRACE_READ_PIPE_H
#define IMPORTTRACE_TRACE_READ_PIPE_H

#include <stdint.h>
#include <stdio.h>

/* Start with {.source, .most_bytes}. */
struct pipe_reader {
    int source;
    int64_t most_bytes; /* reading fails once `received` is above it */
    int64_t received, position;
    char *start; /* the first bytes */
};

/* The stream can be rewound for as long as it takes to tell its format. Closing it leaves the
 * source open. */
FILE *pipe_open(struct pipe_reader *reader);

#endif
