/* Puts the chosen edits in order, so that the user can stop after any step. */
#ifndef IMPORTTRACE_ANALYSIS_DEFERRAL_STEPS_H
#define IMPORTTRACE_ANALYSIS_DEFERRAL_STEPS_H

#include "analysis/deferral/deferral.h"

/* Statements that pay only together. */
struct step {
    uint32_t *statements; /* indexes */
    size_t statement_count;
    uint32_t *vertices; /* that go with it, after the steps before it; see steps_find_losses */
    size_t vertex_count;
};

struct steps {
    struct step *items;
    size_t count;
    struct arena arena;
};

/* Adds steps for the chosen names, the most gain for each statement first, and commits them. */
void steps_add(struct steps *steps, struct deferral *deferral);

/* Fills in the vertices of every step. */
void steps_find_losses(struct steps *steps, struct deferral *deferral);

#endif
