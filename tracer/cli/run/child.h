/* Runs a command so that, seen from outside, this process is that command. */
#ifndef IMPORTTRACE_CLI_RUN_CHILD_H
#define IMPORTTRACE_CLI_RUN_CHILD_H

#include <stdbool.h>

struct ending {
    bool started;
    bool interrupted; /* someone asked it to end, whether or not it did */
    int status;       /* as a shell gives it */
    int signal;       /* that killed it, or 0 */
};

/* Forks and calls `become`, which execs, or else prints why not and returns an exit status. With
 * `last`, our stdin and stdout are closed, so that their other ends see the command close them. */
struct ending child_run(int (*become)(const void *context), const void *context, bool last);

/* Dies of the same signal, or returns the exit status. */
int child_imitate(struct ending ending);

#endif
