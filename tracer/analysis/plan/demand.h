/* The import graph as it is when imports are deferred, and so run at the first use of a name. */
#ifndef IMPORTTRACE_ANALYSIS_PLAN_DEMAND_H
#define IMPORTTRACE_ANALYSIS_PLAN_DEMAND_H

#include "analysis/analysis.h"

/* It has the graph's nodes and arcs. After them comes a node for each deferred statement with a
 * use, which the code that makes the use leads to, and which leads to what the statement imports.
 */
struct demand {
    struct digraph digraph;
    struct arc *arcs;
};

/* `deferred` has a flag for each statement, and `first` for those of them that go before the rest.
 */
void demand_build(struct demand *demand, const struct analysis *analysis, const bool *deferred,
                  const bool *first);

void demand_free(struct demand *demand);

#endif
