/* The model's choice as advice: the statements to defer, in steps. */
#ifndef IMPORTTRACE_ANALYSIS_DEFERRAL_PLAN_H
#define IMPORTTRACE_ANALYSIS_DEFERRAL_PLAN_H

#include "analysis/deferral/deferral.h"
#include "analysis/graph/savings.h"

struct plan_step {
    struct saving saving; /* described: what it adds to the steps before it */
    struct cost total;    /* of it and the steps before it */
};

/* What the plan does with one statement. */
struct plan_edit {
    struct judgement judgement; /* when it is deferred with the rest of the plan */
    const char **names;         /* that it defers */
    size_t name_count;
    const char *with; /* what else must change, as a phrase that follows "with"; or NULL */
    bool is_partial;  /* the statement has other names, which stay */
};

/* What loads each of the modules that the plan drops, for working out any part of it. Node 0 is
 * all that stays, and a label is a place in plan.whole.statements. */
struct plan_graph {
    const struct node **nodes; /* NULL for node 0, and for a name */
    int64_t *gain_ns;          /* by node */
    size_t node_count;
    struct arc *arcs;
    size_t arc_count;
};

struct plan {
    struct plan_step *steps; /* in the user's code, then those that need an edit to a library */
    size_t step_count, own_step_count;
    struct saving whole;      /* described, with the worst verdict of its edits */
    struct plan_edit **edits; /* by statement index; NULL for one that is not in the plan */
    struct plan_graph graph;
    struct deferral *model; /* with the plan's names chosen, and the reasons why others are left */
    struct savings storage;
};

/* Does what deferral_choose does, but chooses only names that the editor of `fix` can defer. */
typedef void plan_editor(struct deferral *deferral);

/* With a NULL `editor`, the trace alone decides. */
struct plan plan_build(const struct analysis *analysis, plan_editor *editor);

void plan_free(struct plan *plan);

#endif
