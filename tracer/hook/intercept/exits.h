/* Forks, execs, and the exit that skips finalization. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_EXITS_H
#define IMPORTTRACE_HOOK_INTERCEPT_EXITS_H

/* If this thread is in an exec, ends the trace again: its audit event has just been written. */
void exits_seal_for_exec(void);

#endif
