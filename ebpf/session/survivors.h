/* Under `run` the probes end with the command, so a descendant that outlives it may import unseen.
 */
#ifndef IMPORTTRACE_EBPF_SURVIVORS_H
#define IMPORTTRACE_EBPF_SURVIVORS_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/memory.h"

/* Whether it is a Python that runs on, or a command that is yet to start one. */
bool survivor_may_import(pid_t pid, bool is_python, bool is_fork, struct arena *arena);

#endif
