#include "analysis/analysis.h"

#include <stdlib.h>

#include "analysis/deferral/gain.h"

bool analysis_is_log(const struct analysis *analysis)
{
    return process_is_log(analysis->profile.processes[0]);
}

bool analysis_has_hits(const struct analysis *analysis)
{
    return !analysis->evidence.unwatched[UNWATCHED_HITS];
}

static void note_groups(struct notes *notes, const struct profile *profile)
{
    if (profile->process_count == 1)
        return;
    bool adds_up = profile->groups.count > 1;
    notes_add(notes, "The figures are %s%s.", profile->basis,
              adds_up ? ", since processes that do different work add up" : "");
    const struct module *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < profile->module_count; i++)
        if (module_is_uncounted(profile->modules[i]) && !count++)
            first = profile->modules[i];
    if (first)
        notes_add(notes,
                  "Modules that some processes loaded but the median one did not, and that are "
                  "therefore listed with no cost: %zu, starting with %s.",
                  count, first->name);
}

struct analysis *analysis_build(const struct trace *trace, const struct process *only)
{
    struct analysis *analysis = memory_array(1, sizeof *analysis);
    analysis->trace = trace;
    profile_build(&analysis->profile, trace, only);
    graph_build(&analysis->graph, &analysis->profile);
    graph_find_retained(&analysis->graph, &analysis->profile);
    analysis->overhead = gain_overhead(&analysis->profile);
    fleet_build(&analysis->fleet, &analysis->profile);
    evidence_build(&analysis->evidence, &analysis->profile);
    note_groups(&analysis->notes, &analysis->profile);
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
    if (analysis->deferral)
        analysis->free_deferral(analysis->deferral);
    arena_free(&analysis->ranking_arena);
    graph_free(&analysis->graph);
    profile_free(&analysis->profile);
    notes_free(&analysis->notes);
    free(analysis);
}
