/* A node dominates another if every path from the root to the other passes through it. */
#ifndef IMPORTTRACE_ANALYSIS_GRAPH_DOMINATORS_H
#define IMPORTTRACE_ANALYSIS_GRAPH_DOMINATORS_H

#include "analysis/graph/digraph.h"

struct dominators {
    uint32_t *nearest; /* for each node; NO_INDEX for the root and for what it cannot reach */
    uint32_t *order;   /* the reachable nodes, each after its dominators */
    size_t count;
};

struct dominators dominators_find(struct arena *arena, const struct digraph *graph);

#endif
