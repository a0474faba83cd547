#include "analysis/fix/result.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_LEFT_NS = 1000000,
    MOST_FORBIDDEN = 8
};

static bool stays(const struct candidates *candidates, const struct candidate *candidate)
{
    return !candidate->chosen && !candidates->gone[candidate->holder];
}

/* `from pkg import submodule` is about the submodule. */
static const struct module *subject_of(struct candidates *candidates,
                                       const struct candidate *candidate)
{
    const struct profile *profile = &candidates->analysis->profile;
    const char *target = candidate->statement->target;
    const struct module *inner =
        candidate->imported
            ? profile_module(profile, name_join(&candidates->arena, target, candidate->imported))
            : NULL;
    return inner && module_ran(inner) ? inner : profile_module(profile, target);
}

static const char *shortened(const char *root, const char *file)
{
    return path_below(root, file) ? path_below(root, file) : file;
}

static int rank_of(const struct candidate *candidate)
{
    return candidate->left ? 2 : candidate->use != NULL;
}

static struct fix_left left_of(struct candidates *candidates, const struct module *const *subjects,
                               size_t first, const char *root)
{
    const struct module *module = subjects[first];
    uint32_t vertex = (uint32_t)module->index + 1, *labels = NULL;
    size_t count = 0;
    APPEND(labels, count, vertex);
    struct fix_left left = {.module = module->name};
    const struct candidate *shown = &candidates->items[first], *previous = NULL;
    for (size_t i = first; i < candidates->count; i++) {
        const struct candidate *candidate = &candidates->items[i];
        if (subjects[i] != module)
            continue;
        APPEND(labels, count, candidate->vertex);
        left.statements += !previous || previous->statement != candidate->statement;
        shown = rank_of(candidate) > rank_of(shown) ? candidate : shown;
        previous = candidate;
    }
    left.cost = candidates_cost(candidates, digraph_lost(&candidates->digraph, (struct indexes){0},
                                                         (struct indexes){labels, count}));
    free(labels);
    left.file = shortened(root, shown->statement->file);
    left.line = shown->statement->line;
    left.reason = shown->left;
    if (!left.reason && shown->use)
        left.reason = arena_printf(&candidates->arena, "start-up uses %s, at %s:%lld", shown->name,
                                   shortened(root, arg_text_or(shown->use, KEY_FILE, "?")),
                                   (long long)arg_number(shown->use, KEY_LINE));
    if (!left.reason)
        left.reason = arcs_in_group(&candidates->digraph.labelled, vertex).count
                          ? "start-up loads it anyway when it is deferred"
                          : "it would win too little for the size of its edit";
    return left;
}

static int by_cost(const void *left, const void *right)
{
    const struct fix_left *a = left, *b = right;
    return ORDER(b->cost.time_ns, a->cost.time_ns);
}

static void list_left(struct fix_result *result, struct arena *arena, struct candidates *candidates,
                      const char *root)
{
    const struct module **subjects = arena_array(arena, candidates->count, sizeof *subjects);
    bool *listed = arena_array(arena, candidates->vertex_count, sizeof *listed);
    for (size_t i = 0; i < candidates->count; i++)
        if (stays(candidates, &candidates->items[i]))
            subjects[i] = subject_of(candidates, &candidates->items[i]);
    for (size_t i = 0; i < candidates->count; i++) {
        if (!subjects[i] || listed[subjects[i]->index])
            continue;
        listed[subjects[i]->index] = true;
        struct fix_left left = left_of(candidates, subjects, i, root);
        if (left.cost.time_ns >= LEAST_LEFT_NS)
            ARENA_APPEND(arena, result->left, result->left_count, left);
    }
    SORT(result->left, result->left_count, by_cost);
}

/* The costliest of what went, each as the outermost package that went whole. */
static void list_forbidden(struct fix_result *result, struct arena *arena,
                           const struct candidates *candidates)
{
    const struct profile *profile = &candidates->analysis->profile;
    struct fix_left *tops = arena_array(arena, profile->module_count, sizeof *tops);
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *top = profile->modules[i];
        if (!candidates->gone[i + 1] || !module_is_loaded(top))
            continue;
        for (const struct module *parent;
             (parent = profile_module(profile, name_parent(arena, top->name))) &&
             candidates->gone[parent->index + 1];)
            top = parent;
        /* What the standard library imports changes with its version. */
        tops[top->index].module = top->owner == OWNER_STDLIB ? NULL : top->name;
        tops[top->index].cost.time_ns += candidates->time_ns[i + 1];
        result->deferred.time_ns += candidates->time_ns[i + 1];
        result->deferred.modules++;
    }
    SORT(tops, profile->module_count, by_cost);
    for (size_t i = 0; i < profile->module_count && result->forbidden_count < MOST_FORBIDDEN; i++)
        if (tops[i].module && tops[i].cost.time_ns * 25 >= result->deferred.time_ns)
            ARENA_APPEND(arena, result->forbidden, result->forbidden_count, tops[i].module);
}

void fix_result_account(struct fix_result *result, struct arena *arena,
                        struct candidates *candidates, const char *root)
{
    list_left(result, arena, candidates, root);
    list_forbidden(result, arena, candidates);
}

static int by_size(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

void fix_result_time(struct fix_result *result, int64_t *time_ns[2], int64_t *cpu_ns[2],
                     size_t count)
{
    struct fix_times *sides[] = {&result->before, &result->after};
    for (size_t side = 0; side < 2; side++) {
        SORT(time_ns[side], count, by_size);
        SORT(cpu_ns[side], count, by_size);
        sides[side]->median_ns = time_ns[side][count / 2];
        sides[side]->least_ns = time_ns[side][0];
        sides[side]->most_ns = time_ns[side][count - 1];
        sides[side]->cpu_ns = cpu_ns[side][count / 2];
    }
    /* The Mann-Whitney test, one-sided at 5%. */
    double wins = 0, n = (double)count;
    for (size_t i = 0; i < count * count; i++)
        wins += time_ns[1][i / count] < time_ns[0][i % count];
    result->faster = wins - n * n / 2 > 1.645 * n * sqrt((2 * n + 1) / 12);
    result->runs = count;
}
