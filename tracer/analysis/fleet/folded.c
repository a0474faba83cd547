#include "analysis/fleet/folded.h"

#include "analysis/fleet/groups.h"
#include "analysis/fleet/roles.h"
#include "analysis/threads.h"

bool load_walk_next(struct load_walk *walk)
{
    const struct process *whole = process_with_spans(walk->process);
    while (walk->spans_seen < whole->span_count) {
        walk->span = whole->spans[walk->spans_seen++];
        if (span_can_load(walk->span)) {
            walk->loads_seen++;
            return true;
        }
    }
    return false;
}

int64_t load_walk_total_ns(const struct load_walk *walk)
{
    const struct process_figures *figures = walk->process->figures;
    return figures ? figures->loads[walk->loads_seen - 1].total_ns : span_duration(walk->span);
}

int64_t load_walk_self_ns(const struct load_walk *walk)
{
    const struct process_figures *figures = walk->process->figures;
    if (figures)
        return figures->loads[walk->loads_seen - 1].self_ns;
    return walk->span->category == CATEGORY_MODULE ? module_self_ns(walk->span) : 0;
}

const struct process_figures *figures_of(struct arena *arena, const struct process *process)
{
    size_t count = 0;
    for (struct load_walk walk = {.process = process}; load_walk_next(&walk);)
        count++;
    struct process_figures *figures =
        arena_bytes(arena, sizeof *figures + count * sizeof *figures->loads);
    figures->totals = totals_of_process(process);
    figures->ready_ns = process_ready_at(process);
    for (struct load_walk walk = {.process = process}; load_walk_next(&walk);)
        figures->loads[walk.loads_seen - 1] =
            (struct load_time){load_walk_total_ns(&walk), load_walk_self_ns(&walk)};
    return figures;
}

const struct process **processes_to_unfold(const struct trace *trace, size_t *count)
{
    *count = 0;
    if (!trace->folded.block)
        return NULL;
    struct arena arena = {0};
    struct process_groups groups = groups_find(&arena, trace);
    const struct member *members = members_find(&arena, trace);
    bool *has_whole_child = arena_array(&arena, trace->process_count, sizeof *has_whole_child);
    const struct process **needed = NULL;
    for (size_t i = trace->process_count; i-- > 0;) {
        const struct process *process = trace->processes[i], *twin = process->twin;
        bool all_late = members[i].late_from_ns == INT64_MIN;
        bool unfolds = twin && (has_whole_child[i] || groups.of_process[i]->median == process ||
                                all_late != (members[twin->index].late_from_ns == INT64_MIN));
        if (unfolds)
            APPEND(needed, *count, process);
        if ((unfolds || !twin) && process->parent)
            has_whole_child[process->parent->index] = true;
    }
    arena_free(&arena);
    return needed;
}
