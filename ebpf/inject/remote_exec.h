/* What sys.remote_exec does (PEP 768), so that no Python of the target's version has to run as
 * root. */
#ifndef IMPORTTRACE_EBPF_REMOTE_EXEC_H
#define IMPORTTRACE_EBPF_REMOTE_EXEC_H

#include "ebpf/python/locate.h"

struct remote_exec {
    pid_t pid;
    const struct debugger_layout *layout;
    uint64_t thread; /* the main thread's state */
};

/* Prints why the process takes no scripts. */
bool remote_exec_open(struct remote_exec *exec, const struct located *python);

/* The main thread runs the script before its next bytecode. Sets errno if it cannot be asked. */
bool remote_exec_request(const struct remote_exec *exec, const char *path);

/* Takes the request back. False if the process has already taken it up. */
bool remote_exec_withdraw(const struct remote_exec *exec);

#endif
