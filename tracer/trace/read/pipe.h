/* Reads a pipe or a gzip file as it arrives, so that limits apply at once and nothing is spooled to
 * disk. */
#ifndef IMPORTTRACE_TRACE_READ_PIPE_H
#define IMPORTTRACE_TRACE_READ_PIPE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start with {.source, .most_bytes}. */
struct pipe_reader {
    int source;
    int64_t most_bytes; /* reading fails once `received` is above it */
    int64_t received, position;
    bool truncated; /* gzip data stopped short, which reads as the end */
    bool damaged;   /* gzip data made no sense, which reads as an error */
    char *start;    /* the first bytes */
    struct gzFile_s *unpacker;
};

/* Whether a regular file starts as gzip does. */
bool file_is_gzip(int file);

/* Opens a stream that unpacks gzip and passes anything else through. It can be rewound while only
 * its start has been read, which is enough to tell the format. Closing it leaves the source
 * open. */
FILE *pipe_open(struct pipe_reader *reader);

#endif
