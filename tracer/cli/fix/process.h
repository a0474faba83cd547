/* Runs a command out of sight, in a session of its own, and leaves none of its processes behind. */
#ifndef IMPORTTRACE_CLI_FIX_PROCESS_H
#define IMPORTTRACE_CLI_FIX_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

#include "cli/fix/write_watch.h"

struct launch {
    const char *const *words;
    void (*prepare)(const void *context); /* in the child, to set its environment */
    struct watch_listeners listeners;     /* `prepare` gets their context too */
    int64_t limit_ns;                     /* or 0 */
    const char *until;                    /* stop it when its output shows this; or NULL */
    const char *awaited; /* before that, send SIGURG and wait for this file to be written */
};

enum run_end {
    RUN_EXITED,
    RUN_READY, /* it printed `until` */
    RUN_TIMED_OUT,
    RUN_NOT_STARTED
};

/* With `until`, both streams are in the first, which ends with that text. */
struct outcome {
    enum run_end end;
    int status; /* as a shell gives it; errno for RUN_NOT_STARTED */
    bool read_input;
    bool is_watched; /* the kernel allowed `before_write` to be called */
    const char *streams[2];
    int64_t wall_ns, cpu_ns;
    int64_t time_ns; /* wall_ns, less the waits for a core */
};

/* From now on an interrupt only stops the command that is running. process_obey_interrupt, which
 * process_run calls first, then calls `clean_up` and dies of the signal. */
void process_hold_interrupts(void (*clean_up)(void *context), void *context);

struct outcome process_run(const struct launch *launch);
void process_obey_interrupt(void);

/* "exits with status 1: ValueError: no" */
const char *outcome_words(const struct outcome *outcome);

#endif
