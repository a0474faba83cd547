#include "ebpf/session/governor.h"

/* A storm that starts late in one window overspends the next, so it lasts under a second. */
enum {
    WINDOW_NS = 400 * 1000 * 1000,
    BUDGET_PERCENT = 5,
    BUDGET_NS = WINDOW_NS / 100 * BUDGET_PERCENT
};

static const struct {
    enum probe_group group;
    const char *storm, *loss;
} rules[] = {
    {GROUP_HITS, "cached imports", "Loads are still recorded, but hit counts stop there."},
    {GROUP_STEPS, "calls of exec, compile or marshal.loads",
     "Later loads are still recorded, but not the steps of their loaders."},
};

/* Only what repeats counts. The first hit from each line is bounded by the size of the program. */
static uint64_t wasted_ns(const struct target *target, enum probe_group group)
{
    return group == GROUP_HITS ? target->timeline.repeat_cost_ns : target->probed.idle_cost_ns;
}

static uint64_t wasted_in_window_ns(const struct target *target, enum probe_group group)
{
    return target_has_probes(target, group)
               ? wasted_ns(target, group) - target->wasted_before_ns[group]
               : 0;
}

static void drop(struct target *target, size_t rule, uint64_t now_ns)
{
    struct arena arena = {0};
    const char *message = arena_printf(
        &arena,
        "After %.1f s, a storm of %s in process %d was costing more than %d%% of a core, so the "
        "governor dropped their probes. %s",
        (double)(now_ns - target->timeline.start_ns) / 1e9, rules[rule].storm, target->pid,
        BUDGET_PERCENT, rules[rule].loss);
    target_drop_probes(target, rules[rule].group);
    target_note(target, "governor", 0, 0, "%s", message);
    arena_free(&arena);
}

/* Those that keep their probes each spend at most an equal share, so together they fit. */
static void apply(size_t rule, struct target *const *targets, size_t count, uint64_t now_ns)
{
    uint64_t total_ns = 0;
    for (size_t i = 0; i < count; i++)
        total_ns += wasted_in_window_ns(targets[i], rules[rule].group);
    for (size_t i = 0; total_ns > BUDGET_NS && i < count; i++)
        if (wasted_in_window_ns(targets[i], rules[rule].group) > BUDGET_NS / count)
            drop(targets[i], rule, now_ns);
}

void governor_review(struct governor *governor, struct target *const *targets, size_t count,
                     uint64_t now_ns)
{
    for (size_t rule = 0; rule < COUNT_OF(rules); rule++)
        apply(rule, targets, count, now_ns);
    if (now_ns - governor->window_start_ns < WINDOW_NS)
        return;
    governor->window_start_ns = now_ns;
    for (size_t i = 0; i < count; i++)
        for (size_t rule = 0; rule < COUNT_OF(rules); rule++)
            targets[i]->wasted_before_ns[rules[rule].group] =
                wasted_ns(targets[i], rules[rule].group);
}
