#include "analysis/fleet/fleet.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/fleet/folded.h"

void samples_add(struct arena *arena, struct samples *samples, int64_t time_ns)
{
    ARENA_APPEND(arena, samples->times_ns, samples->count, time_ns);
}

static int rising(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

struct per_process per_process_of(struct samples samples)
{
    size_t count = samples.count;
    if (!count)
        return (struct per_process){0};
    int64_t *times = memory_array(count, sizeof *times);
    memcpy(times, samples.times_ns, count * sizeof *times);
    SORT(times, count, rising);
    struct per_process result = {count, (times[(count - 1) / 2] + times[count / 2]) / 2,
                                 times[(count * 95 + 99) / 100 - 1]};
    free(times);
    return result;
}

struct per_process fleet_module(const struct fleet *fleet, const struct module *module)
{
    struct samples all = {0};
    for (const struct role *role = fleet->roles; role < fleet->roles + PROCESS_ROLE_COUNT; role++)
        for (size_t i = 0; role->modules && i < role->modules[module->index].count; i++)
            APPEND(all.times_ns, all.count, role->modules[module->index].times_ns[i]);
    struct per_process result = per_process_of(all);
    free(all.times_ns);
    return result;
}

/* `sampled_in` has, for each module, the last process that gave it a sample. A module that was in
 * mid-import at a fork counts for the parent, and one that never finished has no time to give. */
static void sample_modules(struct fleet *fleet, const struct profile *profile,
                           const struct process *process, const struct process **sampled_in)
{
    struct samples *modules = fleet->roles[fleet->members[process->index].role].modules;
    for (struct load_walk walk = {.process = process}; load_walk_next(&walk);) {
        const struct span *span = walk.span;
        if (span->category != CATEGORY_MODULE || span->inherited || span->unfinished ||
            module_state_of(span) < MODULE_RAISED)
            continue;
        size_t index = profile_module_of(profile, span)->index;
        if (sampled_in[index] != process)
            samples_add(&fleet->arena, &modules[index], 0);
        sampled_in[index] = process;
        modules[index].times_ns[modules[index].count - 1] += load_walk_self_ns(&walk);
    }
}

static size_t count_untraced_forks(const struct profile *profile)
{
    const struct trace *trace = profile->trace;
    size_t *children = memory_array(trace->process_count, sizeof *children), count = 0;
    for (size_t i = 0; i < trace->process_count; i++)
        if (trace->processes[i]->parent)
            children[trace->processes[i]->parent->index]++;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        count += process->fork_count - MIN(process->fork_count, children[process->index]);
    }
    free(children);
    return count;
}

static void gather_labels(struct fleet *fleet, const struct profile *profile)
{
    struct lookup seen = {0};
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct string_list *labels = arg_list(profile->processes[i]->header, KEY_LABELS);
        for (size_t j = 0; j < labels->count; j++) {
            if (lookup_get(&seen, lookup_key_of(labels->items[j])))
                continue;
            lookup_put(&seen, lookup_key_of(labels->items[j]), fleet);
            ARENA_APPEND(&fleet->arena, fleet->labels, fleet->label_count, labels->items[j]);
        }
    }
    lookup_free(&seen);
}

void fleet_build(struct fleet *fleet, const struct profile *profile)
{
    *fleet = (struct fleet){0};
    fleet->members = members_find(&fleet->arena, profile->trace);
    const struct process **sampled_in = memory_array(profile->module_count, sizeof *sampled_in);
    bool has_workers = false;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        const struct member *member = &fleet->members[process->index];
        struct role *role = &fleet->roles[member->role];
        if (!role->modules)
            role->modules =
                arena_array(&fleet->arena, profile->module_count, sizeof *role->modules);
        samples_add(&fleet->arena, &role->totals, process->import_ns);
        sample_modules(fleet, profile, process, sampled_in);
        has_workers |= member->role == PROCESS_MAIN && member->has_workers;
        fleet->start_up_ends |= member->late_from_ns != NEVER_LATE || process->fork_count;
    }
    for (enum process_role role = 0; role < PROCESS_ROLE_COUNT; role++)
        fleet->roles[role].name = role_name(role, has_workers);
    free(sampled_in);
    fleet->untraced_forks = count_untraced_forks(profile);
    gather_labels(fleet, profile);
    fleet_find_late(fleet, profile);
}

void fleet_free(struct fleet *fleet)
{
    arena_free(&fleet->arena);
}

bool span_is_late(const struct fleet *fleet, const struct span *span)
{
    return member_is_late(&fleet->members[span->track->process->index], span);
}

const char *fleet_role_of(const struct fleet *fleet, const struct process *process)
{
    const struct member *member = &fleet->members[process->index];
    return role_name(member->role, member->has_workers);
}
