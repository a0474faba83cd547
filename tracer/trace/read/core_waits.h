/* Time that a thread spent ready to run while other work had the cores. It says nothing about the
 * program, so it is taken out of every span here, once, and no later code has to think of it.
 * Sleeps and I/O stay in.
 *
 * The recorder measures the waits of each module and each outermost import, with all that is
 * nested in them. For example:
 *
 *     module app      50 ms on the clock, queued_us 30,000
 *       compile       22 ms
 *       body          28 ms
 *         module web  27 ms, queued_us 10,000
 *
 * `web` took 17 ms. The other 20 ms of waiting were in app's own steps, and only `compile` is long
 * enough to hold them. So that took 2 ms, and `app` 20 ms in all. */
#ifndef IMPORTTRACE_TRACE_READ_CORE_WAITS_H
#define IMPORTTRACE_TRACE_READ_CORE_WAITS_H

#include "trace/model.h"

/* Sets `queued_ns` in the process and in each of its spans, which must all have ended. */
void core_waits_set_apart(struct process *process);

#endif
