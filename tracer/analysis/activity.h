/* What else went on during the imports. */
#ifndef IMPORTTRACE_ANALYSIS_ACTIVITY_H
#define IMPORTTRACE_ANALYSIS_ACTIVITY_H

#include "analysis/failures.h"
#include "analysis/threads.h"

/* Many virtual environments run each .pth file twice. */
struct startup_file {
    const struct span *span; /* its first run */
    const char *path;
    size_t runs;
    int64_t total_ns;
};

struct lazy_import {
    const struct span *declaration;
    const struct span *reification; /* the first, or NULL if nothing used it */
};

struct activity {
    const struct span **in_progress; /* the innermost import or module that a track ends in */
    const struct span **pauses;      /* collections and lock waits, longest first */
    const struct span **effects;
    size_t in_progress_count, pause_count, effect_count;
    int64_t notable_lock_ns; /* 0 if the waits took little */

    struct startup_file *startup; /* .pth files, sitecustomize and usercustomize, costliest first */
    size_t startup_count;
    int64_t startup_ns;
    bool startup_is_notable;

    const struct module **compiled;       /* that had no fresh bytecode, by compile time */
    size_t compiled_count, unsaved_count; /* the latter will compile again */
    int64_t compile_ns;

    const struct statement **hits;   /* that found their module in sys.modules, most often first */
    const struct statement *hottest; /* the first, if that was very often */
    size_t hit_count;

    struct lazy_import *lazy; /* those that were reified come first, costliest first */
    size_t lazy_count, reified_count;

    struct failure *failures;
    const struct span **optional; /* the imports among them that only found nothing */
    size_t failure_count, optional_count;
    int64_t optional_ns;

    struct thread_counts threads;
};

/* Worked out at the first call, and kept with the profile. */
const struct activity *activity_of(const struct profile *profile);

#endif
