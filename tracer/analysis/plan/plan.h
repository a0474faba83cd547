/* The statements to defer together, in steps, the most time for each edit first. */
#ifndef IMPORTTRACE_ANALYSIS_PLAN_PLAN_H
#define IMPORTTRACE_ANALYSIS_PLAN_PLAN_H

#include "analysis/graph/savings.h"
#include "analysis/uses/uses.h"

struct plan_step {
    struct saving saving; /* described: what it adds to the steps before it */
    struct cost total;    /* of it and the steps before it */
};

/* What loads each of the modules that the plan drops, for working out any part of it. Node 0 is
 * all that stays, and a label is a place in plan.whole.statements. */
struct plan_graph {
    const struct node **nodes; /* NULL for node 0, and for one that only joins arcs */
    size_t node_count;
    struct arc *arcs;
    size_t arc_count;
};

struct plan {
    struct plan_step *steps; /* in the user's code, then those that need an edit to a library */
    size_t step_count, own_step_count;
    struct saving whole;  /* described */
    enum verdict verdict; /* unknown if only the source was there to go by */
    struct plan_graph graph;
    struct savings storage;
};

/* Of all that someone could edit. Without recorded uses, of what the source does not rule out. */
struct plan plan_build(const struct analysis *analysis);

/* Of the statements whose flag, by index, is set, and whose verdict is `worst` or better. */
struct plan plan_among(const struct analysis *analysis, const bool *allowed, enum verdict worst);

void plan_free(struct plan *plan);

#endif
