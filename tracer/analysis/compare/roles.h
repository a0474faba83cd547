/* The processes of each role, over all the runs of a run set. */
#ifndef IMPORTTRACE_ANALYSIS_COMPARE_ROLES_H
#define IMPORTTRACE_ANALYSIS_COMPARE_ROLES_H

#include "analysis/analysis.h"
#include "analysis/compare/spread.h"

struct role_module {
    const char *name;
    struct samples self; /* in the processes that loaded it */
};

struct role_set {
    struct samples totals;
    struct role_module **modules;
    size_t module_count;
    struct lookup by_name;
};

/* Adds one run to `sets`, of which there is one for each role. Names are kept in `strings`. */
void role_sets_add(struct role_set *sets, const struct analysis *analysis, struct strings *strings,
                   struct arena *arena);

/* The median and noise of a time that was measured once in each process. */
struct spread spread_of_samples(struct samples samples);

#endif
