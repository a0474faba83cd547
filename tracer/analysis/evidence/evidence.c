#include "analysis/evidence/evidence.h"

#include "analysis/activity.h"

static bool shows_trouble(const struct evidence *evidence)
{
    for (size_t i = 0; i < evidence->failure_count; i++)
        if (evidence->failures[i].catcher != CATCHER_IMPORTER &&
            evidence->failures[i].kind != FAILURE_OPTIONAL)
            return true;
    return evidence->alerts.count > 0;
}

static void conclude(struct evidence *evidence)
{
    evidence->why_incomplete = alerts_why_incomplete(&evidence->alerts);
    evidence->troubled = shows_trouble(evidence);
}

void evidence_build(struct evidence *evidence, const struct profile *profile)
{
    *evidence = (struct evidence){.process_count = profile->process_count, .conditions.runs = 1};
    evidence->endings =
        endings_find(&evidence->arena, profile->trace) + profile->processes[0]->index;
    for (size_t i = 0; i < evidence->process_count; i++)
        for (enum unwatched what = 0; what < UNWATCHED_COUNT; what++)
            evidence->unwatched[what] |= evidence->endings[i].unwatched[what];
    /* Only -X importtime=2 logs hits. */
    evidence->unwatched[UNWATCHED_HITS] |= process_is_log(profile->processes[0]) && !profile->hits;
    alerts_find(&evidence->alerts, evidence->endings, evidence->process_count);
    evidence->failures = activity_of(profile)->failures;
    evidence->failure_count = activity_of(profile)->failure_count;
    evidence->conditions.busy =
        profile->queued_ns >= 5000000 && profile->queued_ns >= profile->total_ns / 10;
    evidence->conditions.cold_bytecode = profile->phase_ns[PHASE_COMPILE] > profile->total_ns / 4;
    conclude(evidence);
}

void evidence_stand_for(struct evidence *evidence, const struct alerts *alerts, size_t runs)
{
    alerts_free(&evidence->alerts);
    evidence->alerts = (struct alerts){0};
    alerts_merge(&evidence->alerts, alerts);
    evidence->conditions.runs = runs;
    conclude(evidence);
}

const struct process_ending *evidence_of(const struct evidence *evidence,
                                         const struct process *process)
{
    return &evidence->endings[process->index - evidence->endings[0].process->index];
}

void evidence_free(struct evidence *evidence)
{
    alerts_free(&evidence->alerts);
    arena_free(&evidence->arena);
}
