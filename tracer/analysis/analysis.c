#include "analysis/analysis.h"

#include <stdlib.h>

bool analysis_is_log(const struct analysis *analysis)
{
    return process_is_log(analysis->profile.processes[0]);
}

bool analysis_has_hits(const struct analysis *analysis)
{
    return !analysis->evidence.unwatched[UNWATCHED_HITS];
}

struct analysis *analysis_build(const struct trace *trace, const struct process *only)
{
    struct analysis *analysis = memory_array(1, sizeof *analysis);
    analysis->trace = trace;
    profile_build(&analysis->profile, trace, only);
    graph_build(&analysis->graph, &analysis->profile);
    graph_find_retained(&analysis->graph, &analysis->profile);
    fleet_build(&analysis->fleet, &analysis->profile);
    evidence_build(&analysis->evidence, &analysis->profile);
    caveats_add(&analysis->notes, &analysis->evidence, &analysis->profile);
    return analysis;
}

void analysis_split_bodies(struct analysis *analysis, text_reader *read)
{
    bodies_build(&analysis->bodies, &analysis->profile, read, &analysis->notes);
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    bodies_free(&analysis->bodies);
    evidence_free(&analysis->evidence);
    fleet_free(&analysis->fleet);
    graph_free(&analysis->graph);
    profile_free(&analysis->profile);
    notes_free(&analysis->notes);
    free(analysis);
}
