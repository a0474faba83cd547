/* Who did the importing: each process, and within it each thread, greenlet and sub-interpreter. */
#ifndef IMPORTTRACE_ANALYSIS_THREADS_H
#define IMPORTTRACE_ANALYSIS_THREADS_H

#include "analysis/fleet/figures.h"
#include "analysis/profile.h"

/* What one track did in one interpreter. */
struct thread {
    const struct track *track;
    int64_t interpreter; /* 0 for the main one */
    struct import_totals totals;
};

/* In order of starting. The caller frees the array. */
struct thread *threads_find(const struct profile *profile, size_t *count);

struct import_totals totals_of_process(const struct process *process);

struct thread_counts {
    size_t threads, greenlets, sub_interpreters;
    size_t processes; /* that imported anything */
};

struct thread_counts threads_count(const struct profile *profile);

#endif
