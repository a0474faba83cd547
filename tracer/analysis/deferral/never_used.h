/* What would stay unloaded if every watched name were imported at its first read. */
#ifndef IMPORTTRACE_ANALYSIS_DEFERRAL_NEVER_USED_H
#define IMPORTTRACE_ANALYSIS_DEFERRAL_NEVER_USED_H

#include "analysis/analysis.h"

struct unused_package {
    const struct module *costliest;
    struct cost cost;
};

struct never_used {
    const struct module **modules; /* costliest first */
    size_t module_count;
    struct cost cost;
    struct unused_package *packages; /* the same modules by package, costliest first */
    size_t package_count;
    const struct statement **statements; /* whose module would load, and use none of its names */
    size_t statement_count;
};

/* It lasts as long as the analysis. */
const struct never_used *never_used_of(const struct analysis *analysis);

/* The same as a flag for each vertex. The first call forgets which names were chosen. */
const bool *deferral_never_needed(struct deferral *deferral);

#endif
