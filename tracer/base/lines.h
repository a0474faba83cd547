/* Reads text as people save it: with LF, CRLF or CR, and with or without a BOM. */
#ifndef IMPORTTRACE_BASE_LINES_H
#define IMPORTTRACE_BASE_LINES_H

#include <stdint.h>
#include <stdio.h>

/* Start with {.stream = stream}. */
struct lines {
    FILE *stream;
    size_t number;       /* of the latest line, from 1 */
    size_t length;       /* of the latest line, which may hold NULs */
    int64_t bytes;       /* read so far */
    const char *problem; /* why reading stopped before the end, or NULL */
    char *buffer;
    size_t capacity;
};

/* The next line, without its line ending. It is valid until the next call. NULL at the end of the
 * stream, or after a problem. */
char *lines_next(struct lines *lines);

/* Skips spaces, tabs and the no-break spaces of pasted text. */
char *lines_skip_blanks(char *text);

/* Leaves the stream open. */
void lines_free(struct lines *lines);

#endif
