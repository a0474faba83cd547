#include "analysis/compare/estimate.h"

#include <sys/param.h>

#include "analysis/compare/spread.h"

enum {
    /* In units of the pause at a module's start, as measured on start-ups large and small. */
    PAUSES_PER_MODULE = 2,
    SPANS_PER_PAUSE = 5
};

/* Between a module's start and its first finder, the hook takes its readings and writes the file.
 * That shows how fast it ran on the trace's machine. */
static int64_t usual_pause_ns(const struct process *process)
{
    int64_t *pauses = NULL;
    size_t count = 0;
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i], *first = span->first_child;
        if (span->category == CATEGORY_MODULE && first && first->category == CATEGORY_FINDER)
            APPEND(pauses, count, first->start_ns - span->start_ns);
    }
    int64_t pause_ns = count ? spread_of(pauses, count).median_ns : 0;
    free(pauses);
    return pause_ns;
}

static int64_t probe_cost_ns(const struct process *process)
{
    for (size_t i = 0; i < process->note_count; i++)
        if (arg_is(process->notes[i].args, KEY_KIND, NOTE_PROBE_COST))
            return 1000 * MAX(arg_number(process->notes[i].args, KEY_COST_US), 0);
    return 0;
}

int64_t *estimate_recorder_time(const struct profile *profile)
{
    if (profile->recorder_ns || process_is_log(profile->processes[0]))
        return NULL;
    int64_t *times_ns = memory_array(profile->module_count, sizeof *times_ns);
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        int64_t probes_ns = probe_cost_ns(process);
        int64_t pause_ns = probes_ns ? 0 : usual_pause_ns(process);
        for (size_t j = 0; j < process->span_count; j++) {
            const struct span *span = process->spans[j];
            bool is_module = span->category == CATEGORY_MODULE;
            const struct module *module =
                profile_module_of(profile, is_module ? span : span->module);
            if (!module)
                continue;
            int64_t time_ns = probes_ns / (int64_t)process->span_count +
                              pause_ns / SPANS_PER_PAUSE + is_module * pause_ns * PAUSES_PER_MODULE;
            times_ns[module->index] = MIN(times_ns[module->index] + time_ns, module->self_ns);
        }
    }
    return times_ns;
}
