/* Turns the spans of a trace into the nodes and edges of a graph. */
#ifndef IMPORTTRACE_ANALYSIS_GRAPH_EDGES_H
#define IMPORTTRACE_ANALYSIS_GRAPH_EDGES_H

#include "analysis/graph/graph.h"

void graph_add_edges(struct graph *graph, const struct profile *profile);

#endif
