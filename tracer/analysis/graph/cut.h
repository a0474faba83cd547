/* The fewest labels whose removal cuts nodes off from the root. */
#ifndef IMPORTTRACE_ANALYSIS_GRAPH_CUT_H
#define IMPORTTRACE_ANALYSIS_GRAPH_CUT_H

#include "analysis/graph/digraph.h"

/* A flow network in which each removable label has a capacity of one. */
struct min_cut;

/* `removable` has a flag for each label. It is not copied, and may change between searches. */
struct min_cut *min_cut_new(const struct digraph *graph, const bool *removable);

/* Of the smallest cuts, the one nearest the targets, which must not include the root. It is empty
 * if none has `most` labels or fewer, and lasts until the next call. A cut always works. It is sure
 * to be the smallest when a label leads to the same nodes from wherever it is used, as an import
 * statement does. */
struct indexes min_cut_find(struct min_cut *network, struct indexes targets, size_t most);

/* How many steps all its searches have taken. */
size_t min_cut_work(const struct min_cut *network);

void min_cut_free(struct min_cut *network);

#endif
