/* The totals of what else went on during the imports, where they are worth pointing out. */
#ifndef IMPORTTRACE_ANALYSIS_HIGHLIGHTS_H
#define IMPORTTRACE_ANALYSIS_HIGHLIGHTS_H

#include "analysis/analysis.h"
#include "analysis/threads.h"

struct highlights {
    const struct span **optional; /* imports that found nothing */
    size_t optional_count;
    int64_t optional_ns;

    size_t compiled_count, unsaved_count; /* modules; the latter will compile again */
    int64_t compile_ns;

    const struct span *startup; /* the costliest file, or NULL if all together took little */
    size_t startup_count;
    int64_t startup_ns;

    int64_t lock_ns; /* 0 if it is little */
    size_t lazy_count, reified_count;
    const struct statement *hottest; /* that found its module loaded very often, or NULL */
    struct thread_counts threads;
    const struct profile *profile;
};

struct highlights highlights_find(struct arena *arena, const struct analysis *analysis);

#endif
