/* Gathers what loaded after start-up under the outermost statements, which are what to change. */
#include <inttypes.h>
#include <sys/param.h>

#include "analysis/fleet/fleet.h"
#include "analysis/fleet/folded.h"
#include "base/words.h"

bool span_ran_module(const struct span *span)
{
    return span->category == CATEGORY_MODULE && module_state_of(span) >= MODULE_RAISED &&
           !span_is_registered(span);
}

static bool is_outermost_late(const struct fleet *fleet, const struct span *span)
{
    if (!span_can_load(span) || !span_is_late(fleet, span))
        return false;
    for (span = span->parent; span && span_is_late(fleet, span); span = span->parent)
        if (span_can_load(span))
            return false;
    return true;
}

static size_t count_modules(const struct span *root)
{
    size_t count = 0;
    for (const struct span *span = root; span; span = span_next_within(root, span, true))
        count += span_ran_module(span);
    return count;
}

static void add_late(struct fleet *fleet, struct lookup *by_site, const struct load_walk *walk,
                     size_t modules)
{
    const struct span *span = walk->span;
    int64_t time_ns = load_walk_total_ns(walk);
    struct late_import *late = lookup_get(by_site, span_site_key(span));
    if (!late) {
        late = arena_array(&fleet->arena, 1, sizeof *late);
        late->span = span;
        late->before_ready = true;
        lookup_put(by_site, span_site_key(span), late);
        ARENA_APPEND(&fleet->arena, fleet->late, fleet->late_count, late);
    }
    if (late->latest != walk->process) {
        enum process_role role = fleet->members[walk->process->index].role;
        late->payers[role]++;
        late->payer_pids[role] = walk->process->pid;
        samples_add(&fleet->arena, &late->samples, 0);
    }
    late->latest = walk->process;
    if (!walk->process->twin)
        ARENA_APPEND(&fleet->arena, late->spans, late->span_count, span);
    late->samples.times_ns[late->samples.count - 1] += time_ns;
    late->total_ns += time_ns;
    int64_t ready_ns = fleet->members[span->track->process->index].ready_ns;
    late->before_ready &= ready_ns != NEVER_LATE && span->start_ns < ready_ns;
    late->most_modules = MAX(late->most_modules, modules);
}

static const char *payer_words(struct fleet *fleet, const struct late_import *late,
                               enum process_role role)
{
    struct arena *arena = &fleet->arena;
    size_t paid = late->payers[role], all = fleet->roles[role].totals.count;
    if (paid == 1)
        return arena_printf(arena, "%s %" PRId64 "%s", fleet->roles[role].name,
                            late->payer_pids[role],
                            all > 1 ? arena_printf(arena, " (1 of %zu)", all) : "");
    const char *name = fleet->roles[role].name;
    const char *everyone =
        words_count(arena, (int64_t)all,
                    role == PROCESS_WORKER ? name : arena_printf(arena, "%s process", name));
    return paid == all ? arena_printf(arena, "all %s", everyone)
                       : arena_printf(arena, "%zu of %s", paid, everyone);
}

static const char *paid_by(struct fleet *fleet, const struct late_import *late)
{
    const char *payers[PROCESS_ROLE_COUNT];
    size_t count = 0;
    for (enum process_role role = 0; role < PROCESS_ROLE_COUNT; role++)
        if (late->payers[role])
            payers[count++] = payer_words(fleet, late, role);
    return words_list(&fleet->arena, payers, count, "and");
}

static int by_cost(const void *left, const void *right)
{
    const struct late_import *a = *(struct late_import *const *)left;
    const struct late_import *b = *(struct late_import *const *)right;
    return a->total_ns != b->total_ns ? ORDER(b->total_ns, a->total_ns)
                                      : ORDER(a->span->index, b->span->index);
}

void fleet_find_late(struct fleet *fleet, const struct profile *profile)
{
    struct lookup by_site = {0};
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        int64_t late_ns = 0;
        for (struct load_walk walk = {.process = process}; load_walk_next(&walk);) {
            const struct span *span = walk.span;
            size_t modules = is_outermost_late(fleet, span) ? count_modules(span) : 0;
            if (modules) {
                add_late(fleet, &by_site, &walk, modules);
                late_ns += load_walk_total_ns(&walk);
            }
        }
        samples_add(&fleet->arena, &fleet->roles[fleet->members[process->index].role].late,
                    late_ns);
        fleet->late_ns += late_ns;
        fleet->most_late_ns = MAX(fleet->most_late_ns, late_ns);
    }
    lookup_free(&by_site);
    for (size_t i = 0; i < fleet->late_count; i++) {
        struct late_import *late = fleet->late[i];
        late->per_process = per_process_of(late->samples);
        late->paid_by = profile->process_count > 1 ? paid_by(fleet, late) : NULL;
    }
    SORT(fleet->late, fleet->late_count, by_cost);
}
