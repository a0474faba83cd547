/* The clock of one body. It stands still during the spans inside it, and it measures the waits for
 * a core, so that each can come off the statement that it held up. */
#ifndef IMPORTTRACE_HOOK_LINES_CLOCK_H
#define IMPORTTRACE_HOOK_LINES_CLOCK_H

#include <stdint.h>

struct elapsed {
    uint64_t time_ns;
    uint64_t queued_ns; /* the part of it that was waiting for a core */
};

struct body_clock {
    struct elapsed left_out; /* add to its time that of each span inside */
    struct elapsed at_child;
    uint64_t asked_at_ns, thread_queued_ns;
};

/* Both leave it with no waits, and with the time that writer_now_ns gives. */
void body_clock_start(struct body_clock *clock);
struct elapsed body_clock_restart(struct body_clock *clock, uint64_t from_ns);

struct elapsed body_clock_read(struct body_clock *clock);

void body_clock_enter_child(struct body_clock *clock);
void body_clock_leave_child(struct body_clock *clock);

struct elapsed elapsed_between(struct elapsed start, struct elapsed end);
struct elapsed elapsed_sum(struct elapsed one, struct elapsed other);

#endif
