/* What every command starts from. */
#ifndef IMPORTTRACE_ANALYSIS_ANALYSIS_H
#define IMPORTTRACE_ANALYSIS_ANALYSIS_H

#include "analysis/bodies/bodies.h"
#include "analysis/chain.h"
#include "analysis/evidence/evidence.h"
#include "analysis/fleet/fleet.h"
#include "analysis/fleet/runs.h"
#include "analysis/graph/graph.h"
#include "analysis/profile.h"
#include "base/notes.h"

struct analysis {
    const struct trace *trace;
    struct profile profile;
    struct graph graph;
    struct deferral *deferral; /* NULL until deferral_of */
    void (*free_deferral)(struct deferral *deferral);
    const struct saving *ranking; /* NULL until savings_rank; it lives in `ranking_arena` */
    size_t ranking_count;
    struct arena ranking_arena;
    double overhead; /* see gain_overhead */
    struct fleet fleet;
    struct bodies bodies; /* empty until analysis_split_bodies */
    struct evidence evidence;
    struct notes notes;
    const struct run_figures *runs; /* if it stands for several; not its own to free */
    size_t run_count;
};

/* Covers one process, or all for NULL. The trace must outlive the result. */
struct analysis *analysis_build(const struct trace *trace, const struct process *only);

/* Fills in `bodies`. With a NULL `read` they have no source. */
void analysis_split_bodies(struct analysis *analysis, text_reader *read);

void analysis_free(struct analysis *analysis);

/* Whether any of it came from an `-X importtime` log. */
bool analysis_is_log(const struct analysis *analysis);

/* Whether cached imports were recorded. Without them, retained time and savings are too high. */
bool analysis_has_hits(const struct analysis *analysis);

#endif
