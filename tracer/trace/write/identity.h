/* What tells a process from others with its pid: its pid namespace and its start time. */
#ifndef IMPORTTRACE_TRACE_WRITE_IDENTITY_H
#define IMPORTTRACE_TRACE_WRITE_IDENTITY_H

#include <stdbool.h>
#include <sys/types.h>

enum {
    IDENTITY_BYTES = 64
};

/* What /proc does not show is empty or 0. */
struct identity {
    char own[IDENTITY_BYTES], parent[IDENTITY_BYTES];
    pid_t host_pid, namespace_pid; /* only if they differ */
    bool died_before_exec;
};

struct identity identity_of(pid_t pid);

enum liveness {
    LIVENESS_GONE, /* or out of sight: on another machine, or in another pid namespace */
    LIVENESS_FORKED,
    LIVENESS_AFTER_EXEC
};

/* Of the process that has this identity, which may be NULL. */
enum liveness identity_liveness(const char *identity);

#endif
