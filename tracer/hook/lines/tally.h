/* The times of one body's statements and callees, until they are written. */
#ifndef IMPORTTRACE_HOOK_LINES_TALLY_H
#define IMPORTTRACE_HOOK_LINES_TALLY_H

#include "hook/lines/callee.h"
#include "hook/lines/clock.h"
#include "trace/write/writer.h"

struct timed_statement {
    int first, last;
    struct elapsed elapsed;
    bool is_fast_loop; /* timing each of its calls would cost more than they do */
};

struct timed_callee {
    int line;
    uint64_t count;
    struct elapsed elapsed;
    struct callee_name name;
};

/* Starts as {0}. */
struct tally {
    struct timed_statement *statements; /* in rising order; the last is running */
    size_t count, capacity, first_unwritten;
    struct timed_callee *callees;
    size_t callee_count, callee_capacity;
    uint64_t unwritten_ns;
};

/* The statement that is running, or NULL before the first line. */
struct timed_statement *tally_running(const struct tally *tally);

/* A later line begins a statement. Going back to an earlier one shows that all since then is one
 * statement: a call of several lines, a decorated function, a loop. False if memory ran out. */
bool tally_enter_line(struct tally *tally, int line);

/* Both add to the running statement. */
void tally_add_time(struct tally *tally, struct elapsed elapsed);
bool tally_add_call(struct tally *tally, const struct callee_name *name, struct elapsed elapsed);

/* Adds `lines` and `callees` to an event, and forgets those times. */
void tally_write(struct tally *tally, struct writer *writer);
void tally_forget_times(struct tally *tally);

void tally_free(struct tally *tally);

#endif
