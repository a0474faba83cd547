/* One line of an `-X importtime` log. */
#ifndef IMPORTTRACE_TRACE_READ_IMPORTTIME_LINE_H
#define IMPORTTRACE_TRACE_READ_IMPORTTIME_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LOG_MOST_MICROSECONDS (INT64_C(365) * 24 * 3600 * 1000000)

enum log_kind {
    LOG_OTHER, /* the program's own output */
    LOG_DAMAGED,
    LOG_HEADER,
    LOG_LOAD,
    LOG_HIT /* "cached", from -X importtime=2 */
};

struct log_line {
    enum log_kind kind;
    uint32_t indent; /* the spaces before the name */
    int64_t self_us, cumulative_us;
    const char *name;
};

/* Whatever comes before "import time:", such as a time stamp, is skipped. The name is cut out of
 * `text` in place. */
struct log_line log_line_parse(char *text, size_t length);

/* Whether the line shows that its file is a log. */
static inline bool log_line_is_evidence(struct log_line line)
{
    return line.kind != LOG_OTHER && line.kind != LOG_DAMAGED;
}

#endif
