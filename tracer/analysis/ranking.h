/* Modules and packages, costliest first. */
#ifndef IMPORTTRACE_ANALYSIS_RANKING_H
#define IMPORTTRACE_ANALYSIS_RANKING_H

#include "analysis/profile.h"

enum measure {
    MEASURE_SELF,
    MEASURE_TOTAL,
    MEASURE_RETAINED,
    MEASURE_CPU,
    MEASURE_MEMORY,
    MEASURE_HITS,
    MEASURE_COUNT
};

extern const char *const measure_names[MEASURE_COUNT];

struct measures {
    int64_t of[MEASURE_COUNT];
};

struct measures module_measures(const struct module *module);
struct measures package_measures(const struct package *package);

void sort_modules(const struct module **modules, size_t count, enum measure measure);
void sort_packages(const struct package **packages, size_t count, enum measure measure);

/* The modules whose code ran, in order. */
const struct module **rank_modules(struct arena *arena, const struct profile *profile,
                                   enum measure measure, size_t *count);

/* The packages that have such a module, in order. */
const struct package **rank_packages(struct arena *arena, const struct profile *profile,
                                     enum measure measure, size_t *count);

#endif
