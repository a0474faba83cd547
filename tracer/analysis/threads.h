/* Who did the importing: each process, and within it each thread, greenlet and sub-interpreter. */
#ifndef IMPORTTRACE_ANALYSIS_THREADS_H
#define IMPORTTRACE_ANALYSIS_THREADS_H

#include "analysis/profile.h"

struct work {
    int64_t total_ns, lock_ns;
    int64_t cpu_us, memory_kb;
    size_t modules; /* that it ran itself */
};

/* What one track did in one interpreter. */
struct thread {
    const struct track *track;
    int64_t interpreter; /* 0 for the main one */
    struct work work;
};

/* Process by process, in order of their first import. The caller frees the array. */
struct thread *threads_find(const struct profile *profile, size_t *count);

struct work work_of_process(const struct process *process);

struct thread_counts {
    size_t threads, greenlets, sub_interpreters;
    size_t processes; /* that imported anything */
};

struct thread_counts threads_count(const struct profile *profile);

#endif
