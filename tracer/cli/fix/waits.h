/* How long an untraced command was ready to run but had no core. The kernel counts that for each
 * thread and forgets it when the process is reaped, so the command's processes are sampled while
 * it runs. */
#ifndef IMPORTTRACE_CLI_FIX_WAITS_H
#define IMPORTTRACE_CLI_FIX_WAITS_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Of a process's main thread, when it was last seen. */
struct schedule {
    pid_t pid;
    int64_t running_ns, queued_ns;
};

struct waits {
    struct schedule *processes;
    size_t count;
};

/* Reads the process and all that descend from it. It may have ended, if it was not reaped. */
void waits_sample(struct waits *waits, pid_t pid);

/* What is left of the command's time on the clock without the waits. Frees the samples. */
int64_t waits_subtract(struct waits *waits, int64_t wall_ns);

#endif
