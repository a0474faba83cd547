/* Lets the analysis work with the processes that the reader folds: see trace/read/twins.h. */
#ifndef IMPORTTRACE_ANALYSIS_FLEET_FOLDED_H
#define IMPORTTRACE_ANALYSIS_FLEET_FOLDED_H

#include "analysis/fleet/figures.h"
#include "trace/model.h"

const struct process_figures *figures_of(struct arena *arena, const struct process *process);

/* Walks the spans that can load, with the times that they took in one process, folded or not:
 *
 *     for (struct load_walk walk = {.process = process}; load_walk_next(&walk);)
 */
struct load_walk {
    const struct process *process;
    const struct span *span; /* of the twin, if the process is folded */
    size_t spans_seen, loads_seen;
};

bool load_walk_next(struct load_walk *walk);
int64_t load_walk_total_ns(const struct load_walk *walk);
int64_t load_walk_self_ns(const struct load_walk *walk);

/* The folded processes that the analysis needs whole: the median of a group, the parent of a
 * whole one, or one whose start-up ends elsewhere than its twin's. The caller frees the array. */
const struct process **processes_to_unfold(const struct trace *trace, size_t *count);

#endif
