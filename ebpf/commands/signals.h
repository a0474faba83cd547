/* Signals as something to poll for. */
#ifndef IMPORTTRACE_EBPF_SIGNALS_H
#define IMPORTTRACE_EBPF_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Blocks those that ask a program to end, and SIGCHLD, and returns a signalfd for them. SIGPIPE and
 * SIGXFSZ are blocked too, so that a failed write is only an error. `previous` may be NULL. */
int signals_open(sigset_t *previous);

/* Returns the next that asks for an end, or 0. `is_from_terminal` may be NULL. */
int signals_take(int file, bool *is_from_terminal);

#endif
