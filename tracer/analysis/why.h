/* Why a module loads, and what it takes to stop that. */
#ifndef IMPORTTRACE_ANALYSIS_WHY_H
#define IMPORTTRACE_ANALYSIS_WHY_H

#include "analysis/savings.h"

enum {
    WHY_MOST_STATEMENTS = 500
};

/* Up to two items. The first is the smallest set of the user's own statements that drops the
 * module, if there is one. The last is the smallest set of any statements, if that is smaller or
 * takes less with it. There are none if no statement keeps it, as for a preloaded module. */
struct savings why_cuts(const struct analysis *analysis, const struct module *module);

/* Whether the edge comes from the module's own submodules, which cannot be why it loads. */
bool why_is_inside(const struct edge *edge);

/* Like graph_importers, but with the user's own first and those from inside last. */
const struct edge **why_importers(const struct analysis *analysis, const struct module *module,
                                  size_t *count);

/* The finder calls of the search that module->span made. The caller frees the array. */
const struct span **why_search(const struct module *module, size_t *count);

#endif
