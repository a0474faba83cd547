#include "ebpf/session/governor.h"

enum {
    MICROSECOND = 1000,
    MILLISECOND = 1000 * MICROSECOND,
    BUDGET_PERCENT = 5,
    MOST_LOADS_CREDITED = 100
};

/* Waste is time in probes that tells nothing new, and a debt is the waste beyond the budget. A rule
 * drops its probes when the debt is large enough, old enough and still growing, so a short burst
 * does not lose them. Every load causes some waste, so each one earns a credit against the debt. */
static const struct rule {
    int64_t least_debt_ns, credit_per_load_ns;
    uint64_t least_age_ns;
    const char *storm, *action;
} rules[GROUP_COUNT] = {
    [GROUP_HITS] = {10 * MILLISECOND, 100 * MICROSECOND, 300 * MILLISECOND, "cached imports",
                    "dropped their probes. Loads are still recorded, but hit counts stop there, so "
                    "savings may be overstated"},
    [GROUP_STEPS] = {10 * MILLISECOND, 100 * MICROSECOND, 300 * MILLISECOND,
                     "calls of exec, compile or marshal.loads",
                     "dropped their probes. Later loads lack the steps of their loaders"},
    [GROUP_SEARCHES] = {250 * MILLISECOND, 2 * MILLISECOND, 700 * MILLISECOND,
                        "failed imports, reloads or calls of import_module",
                        "removed all the probes. The trace stops there"},
};

/* The first cached import from each line is not counted as waste, since a program has only so many
 * lines. */
static uint64_t waste_so_far_ns(const struct target *target, enum probe_group group)
{
    if (group == GROUP_HITS)
        return target->timeline.repeat_cost_ns;
    if (group == GROUP_STEPS)
        return target->shared.idle_cost_ns + target->timeline.stray_return_cost_ns;
    return target->shared.cost_ns;
}

/* The waste since the last review, less the credit for the modules that loaded meanwhile. */
static int64_t new_waste_ns(const struct target *target, enum probe_group group)
{
    if (!target_has_probes(target, group))
        return 0;
    int64_t loads = (int64_t)(target->timeline.loaded.count - target->reviewed.loads);
    return (int64_t)(waste_so_far_ns(target, group) - target->reviewed.waste_ns[group]) -
           loads * rules[group].credit_per_load_ns;
}

static void drop_probes(struct target *target, enum probe_group group, uint64_t now_ns)
{
    for (enum probe_group each = 0; each < GROUP_COUNT; each++)
        if (each == group || group == GROUP_SEARCHES)
            target_drop_probes(target, each);
    target_note(target, NOTE_GOVERNOR, 0, 0,
                "After %.1f s, the probes on a storm of %s in process %d were costing more than "
                "%d%% of a core, so the governor %s.",
                (double)(now_ns - target->timeline.start_ns) / 1e9, rules[group].storm,
                target->python.pid, BUDGET_PERCENT, rules[group].action);
}

static bool is_due(struct debt *debt, const struct rule *rule, int64_t waste_ns, int64_t budget_ns,
                   uint64_t elapsed_ns)
{
    int64_t amount_ns = debt->amount_ns + waste_ns;
    int64_t least_ns = -MOST_LOADS_CREDITED * rule->credit_per_load_ns;
    if (amount_ns > 0)
        amount_ns = amount_ns > budget_ns ? amount_ns - budget_ns : 0;
    debt->amount_ns = amount_ns > least_ns ? amount_ns : least_ns;
    debt->age_ns = amount_ns > 0 ? debt->age_ns + elapsed_ns : 0;
    return amount_ns > rule->least_debt_ns && debt->age_ns >= rule->least_age_ns &&
           waste_ns > budget_ns;
}

/* If the rule is due, drops the probes of each process that wasted more than an equal share of the
 * budget. The others then fit in the budget together. Returns whether it was due. */
static bool apply_rule(struct governor *governor, enum probe_group group,
                       struct target *const *targets, size_t count, uint64_t now_ns)
{
    uint64_t elapsed_ns = now_ns - governor->reviewed_ns;
    int64_t budget_ns = (int64_t)(elapsed_ns / 100 * BUDGET_PERCENT), waste_ns = 0;
    for (size_t i = 0; i < count; i++)
        waste_ns += new_waste_ns(targets[i], group);
    if (!is_due(&governor->debts[group], &rules[group], waste_ns, budget_ns, elapsed_ns))
        return false;
    for (size_t i = 0; i < count; i++)
        if (new_waste_ns(targets[i], group) > budget_ns / (int64_t)count)
            drop_probes(targets[i], group, now_ns);
    governor->debts[group] = (struct debt){0};
    governor->debts[GROUP_SEARCHES] = (struct debt){0};
    return true;
}

void governor_review(struct governor *governor, struct target *const *targets, size_t count,
                     uint64_t now_ns)
{
    /* Removing all the probes is the last resort, so it waits to see whether a milder rule was
     * enough. */
    if (governor->reviewed_ns && !apply_rule(governor, GROUP_HITS, targets, count, now_ns) &&
        !apply_rule(governor, GROUP_STEPS, targets, count, now_ns))
        apply_rule(governor, GROUP_SEARCHES, targets, count, now_ns);
    governor->reviewed_ns = now_ns;
    for (size_t i = 0; i < count; i++) {
        targets[i]->reviewed.loads = targets[i]->timeline.loaded.count;
        for (enum probe_group group = 0; group < GROUP_COUNT; group++)
            targets[i]->reviewed.waste_ns[group] = waste_so_far_ns(targets[i], group);
    }
}
