/* How a process that cannot write its trace tells `run`: with a datagram to a local socket that is
 * named after the destination. That needs no file, no permission and no inherited descriptor. */
#ifndef IMPORTTRACE_TRACE_WRITE_UNRECORDED_H
#define IMPORTTRACE_TRACE_WRITE_UNRECORDED_H

#include <sys/types.h>

struct unrecorded {
    unsigned count;
    pid_t pid; /* of the first */
};

/* Never waits, and does nothing if no one listens. */
void unrecorded_report(const char *destination);

/* A descriptor, or -1 if another run listens for this destination already. */
int unrecorded_listen(const char *destination);

/* Closes the descriptor, which may be -1. */
struct unrecorded unrecorded_collect(int listener);

#endif
