/* Sorts a set of modules by the import that brought each in: 500 newcomers are often one line. */
#ifndef IMPORTTRACE_ANALYSIS_COMPARE_CAUSES_H
#define IMPORTTRACE_ANALYSIS_COMPARE_CAUSES_H

#include "analysis/compare/run_set.h"

struct cause {
    const struct measured **modules; /* chain_to(modules[0]->span) leads to them all */
    size_t count;
    int64_t self_ns; /* the sum of their medians */
};

struct causes {
    struct cause *items;
    size_t count;
};

/* `modules` are in the run set's order. The costliest cause comes first. */
struct causes causes_by_import(struct arena *arena, const struct run_set *run_set,
                               const struct measured *const *modules, size_t count);

/* All that loaded, with a cause for each package, which leads to its first module. The costliest
 * comes first, or else the one with most modules. */
struct causes causes_by_package(struct arena *arena, const struct run_set *run_set, bool by_time);

#endif
