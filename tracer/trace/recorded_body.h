/* What the trace says of one run of a module's body: `lines` and `callees`, with their batches. */
#ifndef IMPORTTRACE_TRACE_RECORDED_BODY_H
#define IMPORTTRACE_TRACE_RECORDED_BODY_H

#include "trace/model.h"

/* Lines that running showed to be one statement. A statement may have several parts. */
struct recorded_part {
    int64_t first, last, time_ns;
    bool fast_loop; /* not all of its calls were timed */
};

struct recorded_call {
    int64_t line, count, time_ns;
    const char *name; /* in the trace, but not interned */
};

struct recorded_time {
    int64_t time_ns, queued_ns;
};

struct recorded_body {
    const char *file;            /* NULL if it has no parts */
    bool complete;               /* the parts add up to the span's own time. They never exceed it */
    struct recorded_time total;  /* of the parts, with any waits */
    struct recorded_part *parts; /* in order, and without overlap */
    size_t part_count;
    struct recorded_call *calls; /* by line */
    size_t call_count;
};

/* A `body` step of Python code. That of a built-in module or an extension has no statements. */
bool span_is_body(const struct span *span);

/* The times of its parts and calls leave out waits for a core. */
struct recorded_body recorded_body_read(struct arena *arena, const struct span *body);

/* Its `total` alone. */
struct recorded_time recorded_time_of(const struct span *body);

/* Sorts the parts and joins those that overlap. Gives how many are left. */
size_t recorded_parts_join(struct recorded_part *parts, size_t count);

#endif
