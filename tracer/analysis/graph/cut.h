/* The fewest labels whose removal cuts nodes off from the root. */
#ifndef IMPORTTRACE_ANALYSIS_GRAPH_CUT_H
#define IMPORTTRACE_ANALYSIS_GRAPH_CUT_H

#include "analysis/graph/digraph.h"

/* A flow network in which each removable label is a passage for one unit. */
struct cutter;

/* `removable` has a flag for each label. It is not copied, and may change between searches. */
struct cutter *cutter_new(const struct digraph *graph, const bool *removable);

/* Of the smallest cuts, the one nearest the targets, which must not include the root. It is empty
 * if none has `most` labels or fewer, and lasts until the next call. A cut always works. It is sure
 * to be the smallest when a label leads to the same nodes from wherever it is used, as an import
 * statement does. */
struct indexes cutter_find(struct cutter *cutter, struct indexes targets, size_t most);

/* How many steps all its searches have taken. */
size_t cutter_work(const struct cutter *cutter);

void cutter_free(struct cutter *cutter);

#endif
