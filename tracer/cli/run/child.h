/* Runs a command so that, seen from outside, this process is that command. */
#ifndef IMPORTTRACE_CLI_RUN_CHILD_H
#define IMPORTTRACE_CLI_RUN_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct ending {
    bool started;
    bool interrupted; /* someone asked it to end, whether or not it did */
    int status;       /* as a shell gives it */
    int signal;       /* that killed it, or 0 */
    pid_t pid;
    int64_t time_ns; /* of its end, on the clock of the traces */
};

/* For a parent that has work to do while the command runs. */
struct child_watcher {
    void *context;
    void (*prepare)(void *context, pid_t child); /* the child waits for this */
    int (*wait)(void *context, const sigset_t *signals, siginfo_t *info); /* as sigwaitinfo */
    bool (*reap)(void *context, pid_t child, int *status); /* after a SIGCHLD: has it ended? */
};

/* Forks and calls `become`, which execs, or else prints why not and returns an exit status. With
 * `last`, our stdin and stdout are closed, so that their other ends see the command close them.
 * `watcher` may be NULL. */
struct ending child_run(int (*become)(const void *context), const void *context, bool last,
                        const struct child_watcher *watcher);

/* Dies of the same signal, or returns the exit status. */
int child_imitate(struct ending ending);

#endif
