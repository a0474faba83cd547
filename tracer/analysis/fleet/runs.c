#include "analysis/fleet/runs.h"

#include <libgen.h>

#include "analysis/evidence/alerts.h"
#include "analysis/profile.h"

struct run_figures run_figures_of(struct arena *arena, struct trace *trace)
{
    struct run_figures run = {
        basename(dirname(arena_printf(arena, "%s", trace->processes[0]->file))),
        .processes = trace->process_count};
    struct profile profile;
    profile_build(&profile, trace, NULL);
    run.total_ns = profile.total_ns;
    run.modules = profile.loaded_count;
    profile_free(&profile);
    struct alerts alerts = {0};
    alerts_find(&alerts, endings_find(&trace->arena, trace), trace->process_count);
    const char *gap = alerts_gap(&alerts);
    run.gap = gap ? arena_printf(arena, "%s", gap) : NULL;
    alerts_free(&alerts);
    return run;
}
