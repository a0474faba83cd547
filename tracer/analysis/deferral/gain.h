/* What a whole run gains when modules no longer load. That is more than their self time: the
 * collector walks their objects during later imports, and the interpreter frees them at exit. */
#ifndef IMPORTTRACE_ANALYSIS_DEFERRAL_GAIN_H
#define IMPORTTRACE_ANALYSIS_DEFERRAL_GAIN_H

#include "analysis/graph/graph.h"

/* The time of the collections and the clean-up at exit, for each unit of the modules' self time. */
double gain_overhead(const struct profile *profile);

/* A self time with its share of that. */
int64_t gain_of_time(double overhead, int64_t self_ns);

/* As graph_cost, with each node's share. */
struct cost gain_of_nodes(const struct graph *graph, double overhead, struct indexes nodes);

#endif
