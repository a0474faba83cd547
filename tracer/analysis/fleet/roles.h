/* What each process is for, and when its start-up ended. */
#ifndef IMPORTTRACE_ANALYSIS_FLEET_ROLES_H
#define IMPORTTRACE_ANALYSIS_FLEET_ROLES_H

#include "trace/model.h"

enum process_role {
    PROCESS_MAIN,     /* a program that was started from outside the trace; a master, if it forks */
    PROCESS_WORKER,   /* a fork, or one that multiprocessing spawned */
    PROCESS_CHILD,    /* another program that a traced one ran */
    PROCESS_LAUNCHER, /* it put a server into the background, and left */
    PROCESS_ROLE_COUNT
};

#define NEVER_LATE INT64_MAX

struct member {
    enum process_role role;
    bool has_workers, is_spawned;
    int64_t late_from_ns, ready_ns; /* or NEVER_LATE */
};

/* The time of its first `ready` mark, or NEVER_LATE. */
int64_t process_ready_at(const struct process *process);

bool member_is_late(const struct member *member, const struct span *span);

/* One for each process of the trace. It reads only headers, parents, times, counts of forks and
 * marks, so that an outline of each process will do. */
struct member *members_find(struct arena *arena, const struct trace *trace);

/* main, master, worker, child or launcher */
const char *role_name(enum process_role role, bool has_workers);

#endif
