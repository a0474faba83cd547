/* The figures of each run of a repeated command, where all else is of the median one. */
#ifndef IMPORTTRACE_ANALYSIS_FLEET_RUNS_H
#define IMPORTTRACE_ANALYSIS_FLEET_RUNS_H

#include "trace/model.h"

struct run_figures {
    const char *name; /* of its folder */
    int64_t total_ns;
    size_t modules, processes;
    const char *gap; /* why it may lack imports, as a clause; or NULL */
    bool typical;    /* it is the median run */
};

/* The texts live in the arena, so the trace can be freed. */
struct run_figures run_figures_of(struct arena *arena, struct trace *trace);

#endif
