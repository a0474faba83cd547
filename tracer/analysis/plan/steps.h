/* Chooses labels to remove from a graph, in steps. */
#ifndef IMPORTTRACE_ANALYSIS_PLAN_STEPS_H
#define IMPORTTRACE_ANALYSIS_PLAN_STEPS_H

#include "analysis/graph/digraph.h"

struct steps {
    uint32_t *of_label; /* the step that removes it, or NO_INDEX */
    size_t count;
};

/* Adds steps until as much weight is cut off as if every candidate were removed, the most weight
 * for each label first. A step has any number of labels. Weights are by node. */
void steps_extend(struct steps *steps, const struct digraph *graph, const int64_t *weights,
                  const bool *candidates);

/* For each node, the step that cuts it off, or NO_INDEX. The caller frees the array. */
uint32_t *steps_of_nodes(const struct steps *steps, const struct digraph *graph);

#endif
