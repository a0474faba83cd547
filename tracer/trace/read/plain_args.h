/* Reads args as the writer lays out nearly all: no space, no escape, no exponent. cJSON builds a
 * tree for each event, which took half the time of reading a trace. It gets the rest. */
#ifndef IMPORTTRACE_TRACE_READ_PLAIN_ARGS_H
#define IMPORTTRACE_TRACE_READ_PLAIN_ARGS_H

#include "trace/read/builder.h"

/* Start with {0}. */
struct plain_args {
    uint8_t next_key[KNOWN_KEYS + 1][2]; /* the two that last followed each key, or came first */
    struct latest_text {
        const char *text;
        size_t length;
    } latest[KNOWN_KEYS];
};

/* Sets the args on the builder. If the text is not plain, returns false, and may have set some.
 * A newline or NUL must come somewhere after the text. */
bool plain_args_read(struct plain_args *reader, struct builder *builder, const char *text,
                     size_t length);

#endif
