/* Finds each event in a stream of JSON, whatever its layout, so that cJSON sees one at a time. */
#ifndef IMPORTTRACE_TRACE_READ_SPLITTER_H
#define IMPORTTRACE_TRACE_READ_SPLITTER_H

#include <stdbool.h>
#include <stdio.h>

enum {
    EVENT_MOST_BYTES = 4 * 1024 * 1024,
    EVENT_MOST_NESTING = 32
};

enum split {
    SPLIT_EVENT,
    SPLIT_END,
    SPLIT_TORN, /* the stream ends inside an event */
    SPLIT_STRAY_TEXT,
    SPLIT_TOO_LONG,
    SPLIT_TOO_DEEP
};

struct splitter {
    const char *event; /* after SPLIT_EVENT and SPLIT_TORN, until the next call */
    size_t length;

    FILE *stream;
    char *buffer;
    size_t position, filled;
    size_t discarded, discarded_lines; /* before the buffer */
    bool wrapped;                      /* in {"traceEvents": [...]} */
};

void splitter_start(struct splitter *splitter, FILE *stream);

enum split splitter_next(struct splitter *splitter);

/* The line after the latest event, or NULL if it is torn or very long. That event is then gone. */
const char *splitter_peek_line(struct splitter *splitter, size_t *length);

/* Makes that line the latest event. */
void splitter_take_line(struct splitter *splitter, size_t length);

/* The line of the latest result, for a message. */
size_t splitter_line(const struct splitter *splitter);

void splitter_free(struct splitter *splitter);

#endif
