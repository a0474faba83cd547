/* The cheapest way to divide a graph: each vertex that is kept has a price, and so has each arc
 * from a kept vertex to another. It is a minimum cut, found by maximum flow. */
#ifndef IMPORTTRACE_ANALYSIS_FIX_FLOW_H
#define IMPORTTRACE_ANALYSIS_FIX_FLOW_H

#include "analysis/graph/digraph.h"

#define UNCUTTABLE (INT64_MAX / 4)

/* Starts as {0}. Vertex 0 is always kept. */
struct flow {
    struct flow_vertex *vertices;
    size_t vertex_count;
    struct flow_arc *arcs;
    size_t arc_count;
};

uint32_t flow_add_vertex(struct flow *flow, int64_t price);
void flow_add_arc(struct flow *flow, uint32_t from, uint32_t to, int64_t price);

/* Returns how much cheaper the division is than keeping every vertex. */
int64_t flow_solve(struct flow *flow);
bool flow_keeps(const struct flow *flow, uint32_t vertex);

void flow_free(struct flow *flow);

#endif
