/* Builds spans from the rows that recorders log: see write/rows.h. */
#ifndef IMPORTTRACE_TRACE_READ_ROWS_H
#define IMPORTTRACE_TRACE_READ_ROWS_H

#include "trace/read/json_args.h"

/* For one file. Start with {.args, .scratch}. cJSON must be allocating from an arena. */
struct rows_reader {
    struct args_reader *args;
    struct arena *scratch;
    struct lookup names; /* by process and number */
};

/* Whether the text of an event's args has the writer's layout, which rows_read takes as it is. */
bool rows_are_plain(const char *args, size_t length);

/* Reads a JSON list of rows that has no spaces, and a newline or NUL somewhere after its `end`.
 * Gives NULL, or the cause of the failure. */
const char *rows_read(struct rows_reader *reader, struct track *track, int64_t time_ns,
                      const char *list, const char *end);

void rows_reader_free(struct rows_reader *reader);

#endif
