/* What the answers about one trace start with. */
#ifndef IMPORTTRACE_ANALYSIS_ANSWERS_OVERVIEW_H
#define IMPORTTRACE_ANALYSIS_ANSWERS_OVERVIEW_H

#include "analysis/analysis.h"
#include "analysis/threads.h"

struct overview {
    const struct analysis *analysis; /* for its totals, evidence, labels and notes */
    struct thread_counts threads;    /* that the total is summed over */
    bool is_log, has_hits, has_uses;
};

struct overview overview_of(const struct analysis *analysis);

#endif
