/* One use of the probes, from loading them until every trace is finished. It follows processes as
 * they fork, exec and exit, and keeps a target for each that runs Python. */
#ifndef IMPORTTRACE_EBPF_SESSION_H
#define IMPORTTRACE_EBPF_SESSION_H

#include "ebpf/session/governor.h"
#include "ebpf/session/live.h"

struct session_settings {
    const char *destination;
    bool has_default_name;
    bool follow, loads_only, syscalls;
    struct live *live; /* may be NULL */
};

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

struct session {
    struct session_settings settings;
    struct kernel kernel;
    struct binaries binaries;
    struct governor governor;
    struct arena arena;
    bool holds_children; /* none runs before its probes are set */
    bool is_attaching;   /* to the processes that were running before it began */
    bool has_failed;     /* a trace or its probes could not be set up */
    pid_t command;       /* under `run`, or 0 */
    bool has_noted_survivor;
    struct followed **processes;
    size_t process_count;
    struct target **targets;
    size_t target_count;
    const char **paths; /* of every trace so far */
    size_t path_count;
    uint64_t next_review_ns, next_counts_ns;
    uint64_t missed_children, noted_children;
};

/* Prints why the probes cannot be loaded. Free the session either way. */
bool session_open(struct session *session, struct session_settings settings);

/* Adds a process to the session, without yet checking whether it runs Python. NULL if it has
 * gone. */
struct followed *session_follow(struct session *session, pid_t pid);

/* NULL if the process is not followed. */
struct followed *session_find(const struct session *session, pid_t pid);

/* Sets the probes, if the process now runs Python. */
void session_examine(struct session *session, struct followed *process);

/* Raises the limit on open files, since each target needs several. A child that is started after
 * this inherits the raised limit. */
void session_raise_file_limit(void);

/* Deals with what happens next, waiting no longer than until `file` is readable or the deadline. */
void session_turn(struct session *session, int file, uint64_t deadline_ns);

/* Removes the probes and finishes every trace. */
void session_detach(struct session *session);

void session_free(struct session *session);

#endif
