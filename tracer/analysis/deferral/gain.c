#include "analysis/deferral/gain.h"

#include <sys/param.h>

/* The recorder reads the uses after the last `atexit` handler, and ends the trace once the
 * interpreter has shut down. It waited for a core as much then as it did during the imports. */
static double clean_up_of(const struct process *process)
{
    const struct metadata *last =
        process->use_count ? &process->uses[process->use_count - 1] : NULL;
    if (!last || !process->end_reason || !arg_is(last->args, KEY_REASON, END_EXIT) ||
        process->import_ns <= 0 || process->end_ns < last->time_ns)
        return 0;
    double running = (double)process->import_ns, waiting = (double)MAX(process->queued_ns, 0);
    return (double)(process->end_ns - last->time_ns) * running / (running + waiting);
}

double gain_overhead(const struct profile *profile)
{
    double self_ns = 0, clean_up_ns = 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        self_ns += phase_is_self_time(phase) ? (double)profile->phase_ns[phase] : 0;
    for (size_t i = 0; i < profile->process_count; i++)
        if (profile_counts(profile, profile->processes[i]))
            clean_up_ns += clean_up_of(profile->processes[i]);
    /* Freeing a module takes much less than loading it. Any more is the program's own data. */
    clean_up_ns = MIN(clean_up_ns, self_ns / 2);
    return self_ns > 0 ? ((double)profile->phase_ns[PHASE_GC] + clean_up_ns) / self_ns : 0;
}

int64_t gain_of_time(double overhead, int64_t self_ns)
{
    return self_ns + (int64_t)((double)self_ns * overhead);
}

struct cost gain_of_nodes(const struct graph *graph, double overhead, struct indexes nodes)
{
    struct cost cost = graph_cost(graph, nodes);
    cost.time_ns = 0;
    for (size_t i = 0; i < nodes.count; i++)
        cost.time_ns += gain_of_time(overhead, graph->nodes[nodes.items[i]]->self.time_ns);
    return cost;
}
