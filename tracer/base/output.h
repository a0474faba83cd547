/* Where a command writes. Whatever goes through print is safe for a terminal: control characters,
 * newlines included, come out as visible escapes. End lines with print_line or print_newline. */
#ifndef IMPORTTRACE_BASE_OUTPUT_H
#define IMPORTTRACE_BASE_OUTPUT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/memory.h"

enum {
    STATUS_OK = 0,
    STATUS_CHECK_FAILED = 1,
    STATUS_BAD_INPUT = 2
};

enum style {
    STYLE_PLAIN,
    STYLE_HEADING,
    STYLE_DIM,
    STYLE_NAME,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_ERROR
};

struct output {
    FILE *stream;
    const char *path;   /* NULL for a standard stream */
    bool colour;        /* on a terminal, unless NO_COLOR is set */
    struct arena arena; /* for pieces of text; freed on closing */

    /* Puts a closed file in its place, or discards it. False with errno on failure. May be NULL. */
    bool (*settle)(bool keep);
};

struct output output_to(FILE *stream);

/* Returns `status`, or STATUS_BAD_INPUT after reporting a failed write. A closed pipe is quiet. */
int output_close(struct output *out, int status);

void print(struct output *out, enum style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define print_line(out, ...) (print(out, __VA_ARGS__), print_newline(out))
void print_newline(struct output *out);

/* After a blank line. */
#define print_heading(out, ...) (print_newline(out), print_line(out, STYLE_HEADING, __VA_ARGS__))

/* The columns that print would take for it. */
int printed_width(const char *text);

/* A paragraph, broken at spaces. `lead` starts it, and the further lines are indented as far. */
void print_wrapped(struct output *out, enum style style, const char *lead, const char *text);

/* Prints "importtrace: ..." on standard error and returns STATUS_BAD_INPUT. */
int fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define fail_false(...) (fail(__VA_ARGS__), false)

#endif
