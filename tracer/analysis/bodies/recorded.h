/* What the trace says of one run of a module's body: `lines` and `callees`, with their batches. */
#ifndef IMPORTTRACE_ANALYSIS_BODIES_RECORDED_H
#define IMPORTTRACE_ANALYSIS_BODIES_RECORDED_H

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

struct recorded_body {
    const char *file;            /* NULL if it has no parts */
    bool complete;               /* the parts add up to the span's own time. They never exceed it */
    int64_t most_queued_ns;      /* the batches show that it waited no longer for a core */
    struct recorded_part *parts; /* in order, and without overlap */
    size_t part_count;
    struct recorded_call *calls; /* by line */
    size_t call_count;
};

/* A `body` step of Python code. That of a built-in module or an extension has no statements. */
bool span_is_body(const struct span *span);

/* `queued_ns` of waiting for a core comes off its times, where the batches show that it fell. */
struct recorded_body recorded_body_read(struct arena *arena, const struct span *body,
                                        int64_t queued_ns);

/* The same limit for the `body` phase of a `module` span, which lasts `phase_ns`. */
int64_t recorded_most_queued_ns(const struct span *module, int64_t phase_ns);

/* Sorts the parts and joins those that overlap. Gives how many are left. */
size_t recorded_parts_join(struct recorded_part *parts, size_t count);

#endif
