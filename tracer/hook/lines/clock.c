#include "hook/lines/clock.h"

#include <sys/param.h>

#include "hook/usage.h"
#include "trace/write/writer.h"

enum {
    /* Waits are asked for no more often than this, so only a shorter one can be misplaced. */
    LEAST_WAIT_NS = 500000,
    MOST_TRIES = 3
};

/* Asking is where a wait most often begins, so it goes on until an answer is fresh. */
__attribute__((noinline)) static uint64_t ask_for_waits(struct body_clock *clock, uint64_t now_ns)
{
    for (int i = 0; i < MOST_TRIES && now_ns - clock->asked_at_ns >= LEAST_WAIT_NS; i++) {
        clock->asked_at_ns = now_ns;
        clock->thread_queued_ns = usage_queued_ns();
        now_ns = writer_now_ns();
    }
    return now_ns;
}

void body_clock_start(struct body_clock *clock)
{
    *clock = (struct body_clock){0};
    ask_for_waits(clock, writer_now_ns());
    clock->left_out.queued_ns = clock->thread_queued_ns;
}

struct elapsed body_clock_restart(struct body_clock *clock, uint64_t from_ns)
{
    body_clock_start(clock);
    /* A forked child's count begins at the fork, and all of it is the body's. */
    if (clock->thread_queued_ns <= writer_now_ns() - from_ns)
        clock->left_out.queued_ns = 0;
    return clock->at_child = (struct elapsed){from_ns, 0};
}

struct elapsed body_clock_read(struct body_clock *clock)
{
    uint64_t now_ns = writer_now_ns();
    if (now_ns - clock->asked_at_ns >= LEAST_WAIT_NS)
        now_ns = ask_for_waits(clock, now_ns);
    return (struct elapsed){now_ns - clock->left_out.time_ns,
                            clock->thread_queued_ns - clock->left_out.queued_ns};
}

void body_clock_enter_child(struct body_clock *clock)
{
    clock->at_child = body_clock_read(clock);
}

/* The waits are the child's, unless the time around its span has room for one. */
void body_clock_leave_child(struct body_clock *clock)
{
    struct elapsed now = body_clock_read(clock), around = elapsed_between(clock->at_child, now);
    uint64_t own_ns = around.time_ns >= LEAST_WAIT_NS ? around.queued_ns : 0;
    clock->left_out.queued_ns += now.queued_ns - clock->at_child.queued_ns - own_ns;
}

struct elapsed elapsed_between(struct elapsed start, struct elapsed end)
{
    uint64_t time_ns = end.time_ns - MIN(start.time_ns, end.time_ns);
    return (struct elapsed){time_ns, MIN(end.queued_ns - start.queued_ns, time_ns)};
}

struct elapsed elapsed_sum(struct elapsed one, struct elapsed other)
{
    return (struct elapsed){one.time_ns + other.time_ns, one.queued_ns + other.queued_ns};
}
