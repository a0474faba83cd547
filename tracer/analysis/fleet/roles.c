#include "analysis/fleet/roles.h"

#include <string.h>

#include "analysis/fleet/figures.h"

struct forks {
    size_t count;
    int64_t first_ns;
};

const char *role_name(enum process_role role, bool has_workers)
{
    static const char *const names[PROCESS_ROLE_COUNT] = {"main", "worker", "child", "launcher"};
    return role == PROCESS_MAIN && has_workers ? "master" : names[role];
}

/* The probes cannot see a fork that came before them, but it leaves the command line the same. */
static bool is_fork(const struct process *process)
{
    if (arg_flag(process->header, KEY_FORKED))
        return true;
    if (!process->parent || !arg_flag(process->header, KEY_ATTACHED))
        return false;
    const struct string_list *own = arg_list(process->header, KEY_ARGV);
    const struct string_list *parents = arg_list(process->parent->header, KEY_ARGV);
    return own->count == parents->count &&
           memcmp(own->items, parents->items, own->count * sizeof *own->items) == 0;
}

/* The middle process of a double fork. */
static bool only_forks_once(const struct process *process)
{
    if (!arg_flag(process->header, KEY_FORKED) || process->fork_count != 1 || !process->end_reason)
        return false;
    for (size_t i = 0; i < process->span_count; i++)
        if (!process->spans[i]->inherited)
            return false;
    return true;
}

/* Its nearest ancestor that did more than that. NULL if it has none, or did no more itself. */
static const struct process *origin_of(const struct process *process)
{
    const struct process *parent = only_forks_once(process) ? NULL : process->parent;
    while (parent && only_forks_once(parent))
        parent = parent->parent;
    return parent;
}

/* A server that goes into the background is the only fork of a parent that then leaves. Its own
 * workers have no trace if they import nothing. */
static bool is_daemon(const struct process *process, const struct forks *forks)
{
    const struct process *parent = origin_of(process);
    const struct forks *own = &forks[process->index];
    return parent->end_reason && forks[parent->index].count == 1 && parent->fork_count <= 1 &&
           (own->count || process->fork_count) &&
           parent->end_ns < (own->count ? own->first_ns : process->end_ns);
}

int64_t process_ready_at(const struct process *process)
{
    if (process->figures)
        return process->figures->ready_ns;
    int64_t time_ns = NEVER_LATE;
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if (span->category == CATEGORY_MARK && span->start_ns < time_ns &&
            strcmp(span->name, MARK_READY) == 0)
            time_ns = span->start_ns;
    }
    return time_ns;
}

static struct member member_of(const struct process *process, const struct member *members,
                               const struct forks *forks)
{
    if (only_forks_once(process))
        return (struct member){
            .role = PROCESS_LAUNCHER, .late_from_ns = NEVER_LATE, .ready_ns = NEVER_LATE};
    const struct process *origin = origin_of(process);
    const struct member *parent = origin ? &members[origin->index] : NULL;
    int64_t ready_ns = process_ready_at(process);
    struct member member = {.role = parent ? PROCESS_CHILD : PROCESS_MAIN,
                            .has_workers = process->fork_count > 0,
                            .late_from_ns = ready_ns,
                            .ready_ns = ready_ns};
    if (is_fork(process)) {
        bool takes_over = parent && is_daemon(process, forks) && parent->late_from_ns == NEVER_LATE;
        member.role = takes_over ? parent->role : PROCESS_WORKER;
        member.late_from_ns = takes_over ? member.late_from_ns : INT64_MIN;
    } else if (string_list_has(arg_list(process->header, KEY_ARGV), "--multiprocessing-fork")) {
        member.role = PROCESS_WORKER;
        member.is_spawned = true;
    }
    if (arg_flag(process->header, KEY_ATTACHED))
        member.late_from_ns = INT64_MIN;
    return member;
}

struct member *members_find(struct arena *arena, const struct trace *trace)
{
    struct member *members = arena_array(arena, trace->process_count, sizeof *members);
    struct forks *forks = memory_array(trace->process_count, sizeof *forks);
    for (size_t i = 0; i < trace->process_count; i++) {
        const struct process *process = trace->processes[i], *origin = origin_of(process);
        if (origin && is_fork(process) && !forks[origin->index].count++)
            forks[origin->index].first_ns = process->start_ns;
    }
    for (size_t i = 0; i < trace->process_count; i++)
        members[i] = member_of(trace->processes[i], members, forks);
    for (size_t i = 0; i < trace->process_count; i++) {
        const struct process *process = trace->processes[i], *origin = origin_of(process);
        if (origin && members[i].role == PROCESS_WORKER)
            members[origin->index].has_workers = true;
        else if (origin && is_fork(process))
            members[origin->index].role = PROCESS_LAUNCHER;
    }
    free(forks);
    return members;
}

bool member_is_late(const struct member *member, const struct span *span)
{
    return !span->inherited && span->start_ns >= member->late_from_ns;
}
