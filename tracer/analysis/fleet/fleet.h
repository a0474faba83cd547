/* The spread over all processes, where the profile has medians, and the imports that came after
 * start-up. */
#ifndef IMPORTTRACE_ANALYSIS_FLEET_FLEET_H
#define IMPORTTRACE_ANALYSIS_FLEET_FLEET_H

#include "analysis/fleet/roles.h"
#include "analysis/profile.h"

/* One time for each of several processes. */
struct samples {
    int64_t *times_ns;
    size_t count;
};

struct per_process {
    size_t count;
    int64_t p50_ns, p95_ns;
};

struct role {
    const char *name;
    struct samples totals, late; /* time spent importing, and the part of it that was late */
    struct samples *modules; /* by module index: its self time where it ran. NULL if no totals */
};

/* A statement that loaded something late, and was not itself inside such a one. */
struct late_import {
    const struct span *span;   /* the first: an `import`, or a `module` that ran without one */
    const struct span **spans; /* all of them, but for those of folded processes */
    size_t span_count;
    struct samples samples;       /* cumulative time, for each process that paid it */
    const struct process *latest; /* that gave a sample */
    size_t payers[PROCESS_ROLE_COUNT];
    int64_t payer_pids[PROCESS_ROLE_COUNT]; /* of the last in each role */
    const char *paid_by; /* such as "master 71 and 2 of 3 workers"; NULL if there is one process */
    struct per_process per_process;
    int64_t total_ns;
    size_t most_modules; /* that it loaded at one time */
    bool before_ready;   /* late only for being in a worker, whose own mark was still to come */
};

struct fleet {
    const struct member *members; /* by process index */
    struct role roles[PROCESS_ROLE_COUNT];
    struct late_import **late; /* costliest first */
    size_t late_count;
    int64_t late_ns, most_late_ns; /* in all processes, and in the one that paid most */
    bool start_up_ends;            /* in some process: else nothing could be late */
    size_t untraced_forks;
    const char **labels; /* KEY=VALUE, of all processes, each once */
    size_t label_count;
    struct arena arena;
};

void fleet_build(struct fleet *fleet, const struct profile *profile);

void fleet_free(struct fleet *fleet);

/* Fills in the late imports, and the roles' `late`. */
void fleet_find_late(struct fleet *fleet, const struct profile *profile);

/* Whether it is a `module` span whose code ran. */
bool span_ran_module(const struct span *span);

bool span_is_late(const struct fleet *fleet, const struct span *span);

/* main, master, worker, child or launcher */
const char *fleet_role_of(const struct fleet *fleet, const struct process *process);

/* Its self time, over the processes in which it ran. */
struct per_process fleet_module(const struct fleet *fleet, const struct module *module);

void samples_add(struct arena *arena, struct samples *samples, int64_t time_ns);

/* The median, and the 95th percentile by nearest rank. Zeros for no samples. */
struct per_process per_process_of(struct samples samples);

#endif
