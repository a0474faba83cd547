#include "analysis/analysis.h"

#include <stdlib.h>

bool analysis_is_log(const struct analysis *analysis)
{
    return process_is_log(analysis->profile.processes[0]);
}

bool analysis_has_hits(const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->profile.process_count; i++)
        if (arg_is(analysis->profile.processes[i]->header, KEY_HITS, HITS_NONE))
            return false;
    return !analysis_is_log(analysis) || analysis->profile.hits > 0;
}

struct analysis *analysis_build(const struct trace *trace, const struct process *only)
{
    struct analysis *analysis = memory_array(1, sizeof *analysis);
    analysis->trace = trace;
    profile_build(&analysis->profile, trace, only);
    graph_build(&analysis->graph, &analysis->profile);
    graph_find_retained(&analysis->graph, &analysis->profile);
    caveats_add(&analysis->notes, &analysis->profile, analysis_has_hits(analysis));
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    graph_free(&analysis->graph);
    profile_free(&analysis->profile);
    notes_free(&analysis->notes);
    free(analysis);
}
