/* Signals as something to poll for. */
#ifndef IMPORTTRACE_EBPF_SIGNALS_H
#define IMPORTTRACE_EBPF_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Blocks those that ask a program to end, and returns a signalfd for them. SIGPIPE and SIGXFSZ are
 * blocked too, so that a failed write is only an error. */
int signals_open(void);

/* Whether one has come. */
bool signals_take(int file);

#endif
