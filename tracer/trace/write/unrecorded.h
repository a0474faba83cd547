/* How a process that cannot write its trace tells `run`: with a datagram to a local socket that is
 * named after the destination. That needs no file, no permission and no inherited descriptor. */
#ifndef IMPORTTRACE_TRACE_WRITE_UNRECORDED_H
#define IMPORTTRACE_TRACE_WRITE_UNRECORDED_H

#include <stdbool.h>
#include <sys/types.h>

#define PROBLEM_DELETED "it was deleted while the process ran"

struct unrecorded {
    pid_t pid;
    char problem[124]; /* as strerror gives it, or in like words; safe inside a JSON string */
};

/* Never waits, and does nothing if no one listens. */
void unrecorded_report(const char *destination, const char *problem);

/* A descriptor, or -1 if another run listens for this destination already. */
int unrecorded_listen(const char *destination);

/* Takes the next report. After the last, it closes the descriptor, which may be -1. */
bool unrecorded_next(int listener, struct unrecorded *report);

#endif
