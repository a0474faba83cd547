#include "analysis/fleet/groups.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/fleet/roles.h"
#include "base/paths.h"

enum {
    MOST_CANDIDATES = 32 /* so that thousands of unlike workers take no quadratic time */
};

struct candidate {
    struct process_group group;
    size_t module_count;       /* of its first process */
    struct candidate *earlier; /* of the same program, role and starter */
};

struct sorter {
    struct arena *arena;
    struct process_groups groups;
    struct strings programs;
    struct lookup latest;  /* the latest candidate, by program, role and starter */
    struct lookup modules; /* of each candidate's first process, by candidate and name */
    struct lookup execs;   /* the process that last called exec, by pid and identity */
};

/* The script's whole path or the `-m` module. NULL for `-c`, standard input and the like. */
static const char *named_program(struct arena *arena, const struct process *process)
{
    const struct string_list *argv = arg_list(process->header, KEY_ARGV);
    for (size_t i = 1; i < argv->count; i++) {
        const char *word = argv->items[i];
        if (word[0] != '-')
            return path_from(arena, arg_text_or(process->header, KEY_CWD, "/"), word);
        const char *option = word[1] == '-' ? NULL : strpbrk(word, "cmWX");
        if (!word[1] || (option && *option == 'c'))
            return NULL;
        if (option && *option == 'm')
            return option[1] ? option + 1 : i + 1 < argv->count ? argv->items[i + 1] : NULL;
        i += (option && !option[1]) || strcmp(word, "--check-hash-based-pycs") == 0;
    }
    return NULL;
}

/* The names of the modules that it tried to load, each once. */
static const char **modules_of(const struct process *process, size_t *count)
{
    const struct process *whole = process_with_spans(process);
    const char **names = NULL;
    struct lookup seen = {0};
    *count = 0;
    for (size_t i = 0; i < whole->span_count; i++) {
        const struct span *span = whole->spans[i];
        if (span->category == CATEGORY_MODULE && !span->inherited &&
            !lookup_get(&seen, lookup_key_of(span->name))) {
            lookup_put(&seen, lookup_key_of(span->name), whole->spans[i]);
            APPEND(names, *count, span->name);
        }
    }
    lookup_free(&seen);
    return names;
}

static struct lookup_key module_key(const struct candidate *candidate, const char *name)
{
    return (struct lookup_key){(uintptr_t)candidate, (uintptr_t)name, 0};
}

/* A worker may load more than its sibling, as it gets other requests. Two unnamed programs have
 * nothing but their modules to show that they are one, so both must have most of them. A process
 * that loaded nothing cannot stand for one that did. */
static bool shares_modules(const struct sorter *sorter, const struct candidate *candidate,
                           const char **names, size_t count, bool is_worker)
{
    size_t shared = 0, other = candidate->module_count;
    for (size_t i = 0; i < count; i++)
        shared += lookup_get(&sorter->modules, module_key(candidate, names[i])) != NULL;
    if (!count || !other)
        return count == other;
    return is_worker ? 2 * shared >= MIN(count, other) : 10 * shared >= 9 * MAX(count, other);
}

static struct candidate *add_candidate(struct sorter *sorter, struct lookup_key key,
                                       const char **names, size_t count)
{
    struct candidate *candidate = arena_array(sorter->arena, 1, sizeof *candidate);
    candidate->module_count = count;
    candidate->earlier = lookup_get(&sorter->latest, key);
    lookup_put(&sorter->latest, key, candidate);
    for (size_t i = 0; i < count; i++)
        lookup_put(&sorter->modules, module_key(candidate, names[i]), candidate);
    ARENA_APPEND(sorter->arena, sorter->groups.items, sorter->groups.count, &candidate->group);
    return candidate;
}

/* The process that became this one with exec, or else its parent. */
static const struct process *starter_of(struct sorter *sorter, struct process *process)
{
    struct lookup_key key = {(uintptr_t)process->pid,
                             (uintptr_t)arg_text(process->header, KEY_IDENTITY), 0};
    const struct process *before = lookup_get(&sorter->execs, key);
    if (process->end_reason && strcmp(process->end_reason, END_EXEC) == 0)
        lookup_put(&sorter->execs, key, process);
    return before ?: process->parent;
}

static struct process_group *group_for(struct sorter *sorter, struct process *process,
                                       enum process_role role)
{
    const struct process *starter = starter_of(sorter, process);
    const char *program = named_program(sorter->arena, process);
    struct lookup_key key = {
        program ? (uintptr_t)strings_intern(&sorter->programs, program, strlen(program)) : 0, role,
        starter ? (uintptr_t)sorter->groups.of_process[starter->index] : 0};
    bool is_worker = role == PROCESS_WORKER;
    size_t count = 0;
    const char **names = is_worker || !program ? modules_of(process, &count) : NULL;
    struct candidate *candidate = lookup_get(&sorter->latest, key);
    for (int tried = 1; candidate && !shares_modules(sorter, candidate, names, count, is_worker);
         tried++)
        candidate = tried < MOST_CANDIDATES ? candidate->earlier : NULL;
    candidate = candidate ?: add_candidate(sorter, key, names, count);
    free(names);
    return &candidate->group;
}

static int by_import_time(const void *left, const void *right)
{
    const struct process *a = *(struct process *const *)left, *b = *(struct process *const *)right;
    return ORDER(a->import_ns, b->import_ns) ?: ORDER(a->index, b->index);
}

/* One that crashed or was killed in an import did only part of the work. */
static bool stopped_early(const struct process *process)
{
    const struct process *whole = process_with_spans(process);
    for (size_t i = 0; i < whole->track_count; i++)
        for (const struct span *span = whole->tracks[i]->first_span; span;
             span = span->next_sibling)
            if (span->unfinished && !span->inherited)
                return true;
    return process->uncaught != NULL;
}

/* Of an even number it is the lower of the middle two: a first run often compiles as well. */
static const struct process *median_of(const struct process_group *group)
{
    const struct process **sorted = memory_array(group->count, sizeof *sorted);
    size_t count = 0;
    for (size_t i = 0; i < group->count; i++)
        if (!stopped_early(group->processes[i]))
            sorted[count++] = group->processes[i];
    if (!count)
        memcpy((void *)sorted, group->processes, (count = group->count) * sizeof *sorted);
    SORT(sorted, count, by_import_time);
    const struct process *median = sorted[(count - 1) / 2];
    free(sorted);
    return median;
}

/* Processes are alike if they run the same script or module, with any arguments, in the same role,
 * and like processes started them. Workers, and programs that have no name, must also load much the
 * same modules. For example, a server that ran twice:
 *
 *     pid  parent  command             import time  group
 *     10           serve.py                 100 ms  A, its median
 *     11   10      a fork                    30 ms  B
 *     12   10      a fork                    20 ms  B, its median
 *     13   10      -m compileall              5 ms  C, its median
 *     20           serve.py --verbose       110 ms  A
 *     21   20      a fork                    10 ms  B
 *
 * The total is 100 + 20 + 5 = 125 ms. */
struct process_groups groups_find(struct arena *arena, const struct trace *trace)
{
    struct sorter sorter = {.arena = arena};
    struct process_groups *groups = &sorter.groups;
    groups->of_process = arena_array(arena, trace->process_count, sizeof *groups->of_process);
    const struct member *members = members_find(arena, trace);
    for (size_t i = 0; i < trace->process_count; i++) {
        struct process_group *group = group_for(&sorter, trace->processes[i], members[i].role);
        ARENA_APPEND(arena, group->processes, group->count, trace->processes[i]);
        groups->of_process[i] = group;
    }
    for (size_t i = 0; i < groups->count; i++)
        groups->items[i]->median = median_of(groups->items[i]);
    strings_free(&sorter.programs);
    lookup_free(&sorter.latest);
    lookup_free(&sorter.modules);
    lookup_free(&sorter.execs);
    return sorter.groups;
}
