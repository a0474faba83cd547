/* Follows processes as they fork, exec and exit, and keeps a target for each that runs Python. */
#ifndef IMPORTTRACE_EBPF_FOLLOWED_H
#define IMPORTTRACE_EBPF_FOLLOWED_H

#include "ebpf/session/session.h"

struct followed {
    pid_t pid;
    int exit_file; /* a pidfd */
    struct target *target;
    bool forked;     /* a copy of a target */
    bool is_late;    /* it began to run its program after the session did, and was not held */
    bool loads_only; /* inherited from a parent that the governor has dealt with */
    bool has_execed, awaits_libpython;
    /* A program may load libpython at any time, so it is looked at again, ever less often. */
    uint64_t next_look_ns, look_interval_ns; /* 0 if there is no need */
};

/* Does not look at it yet. NULL if it has gone. */
struct followed *followed_add(struct session *session, pid_t pid);

/* NULL if the process is not followed. */
struct followed *followed_find(const struct session *session, pid_t pid);

/* Sets the probes, if the process now runs Python. */
void followed_look(struct session *session, struct followed *process);

void followed_fork(struct session *session, const struct record *record);
void followed_exec(struct session *session, const struct record *record);

/* Finishes its trace, if it has one. */
void followed_end_target(struct session *session, struct followed *process, const char *reason);

/* The same, and frees it. The last of the session's processes takes its place. */
void followed_remove(struct session *session, size_t index, const char *reason);

#endif
