#include "analysis/fix/result.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_LEFT_NS = 1000000,
    MOST_FORBIDDEN = 8
};

/* The names that stay and are about one module. */
struct subject {
    uint32_t *vertices;
    size_t vertex_count, statement_count;
    const struct name *shown, *last;
};

/* `from pkg import submodule` is about the submodule. */
static const struct module *module_named_by(struct deferral *deferral, const struct name *name)
{
    const struct profile *profile = &deferral->analysis->profile;
    const char *target = name->statement->target;
    const struct module *inner =
        name->imported
            ? profile_module(profile, name_join(&deferral->arena, target, name->imported))
            : NULL;
    return inner && module_ran(inner) ? inner : profile_module(profile, target);
}

static const char *shortened(const char *root, const char *file)
{
    return path_below(root, file) ? path_below(root, file) : file;
}

static int rank_of(const struct name *name)
{
    return name->left ? 2 : name->use != NULL;
}

/* `after` is the graph of the edited program. */
static struct fix_left left_of(struct deferral *deferral, const struct digraph *after,
                               const struct module *module, const struct subject *subject,
                               const char *root)
{
    const struct name *shown = subject->shown;
    const struct node *node = deferral->analysis->graph.first_node_of[module->index];
    uint32_t learned = deferral_label(deferral, node ? node->index : 0);
    struct indexes lost =
        digraph_lost(after, (struct indexes){subject->vertices, subject->vertex_count},
                     (struct indexes){&learned, 1});
    struct fix_left left = {.file = shortened(root, shown->statement->file),
                            .module = module->name,
                            .reason = shown->left,
                            .line = shown->statement->line,
                            .statements = subject->statement_count};
    for (size_t i = 0; i < lost.count; i++) {
        const struct module *each = deferral_module(deferral, lost.items[i]);
        left.cost.time_ns += deferral->gain_ns[lost.items[i]];
        left.cost.modules += each && module_is_loaded(each);
    }
    if (!left.reason && shown->use)
        left.reason = arena_printf(&deferral->arena, "start-up uses %s, at %s:%lld", shown->bound,
                                   shortened(root, shown->use->file ? shown->use->file : "?"),
                                   (long long)shown->use->line);
    if (!left.reason)
        left.reason = arcs_in_group(&after->labelled, learned).count
                          ? "start-up loads it anyway when it is deferred"
                          : "it would win too little for the size of its edit";
    return left;
}

static int by_cost(const void *left, const void *right)
{
    const struct fix_left *a = left, *b = right;
    return ORDER(b->cost.time_ns, a->cost.time_ns);
}

static void list_left(struct fix_result *result, struct arena *arena, struct deferral *deferral,
                      const char *root)
{
    const struct profile *profile = &deferral->analysis->profile;
    struct subject *subjects = arena_array(arena, profile->module_count, sizeof *subjects);
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++) {
        const struct module *module =
            deferral->gone[name->vertex] ? NULL : module_named_by(deferral, name);
        if (!module)
            continue;
        struct subject *subject = &subjects[module->index];
        ARENA_APPEND(arena, subject->vertices, subject->vertex_count, name->vertex);
        subject->statement_count += !subject->last || subject->last->statement != name->statement;
        if (!subject->shown || rank_of(name) > rank_of(subject->shown))
            subject->shown = name;
        subject->last = name;
    }
    struct arc *arcs = NULL;
    size_t count = 0;
    for (size_t i = 0; i < deferral->arc_count; i++)
        if (!deferral->gone[deferral->arcs[i].to])
            ARENA_APPEND(arena, arcs, count, deferral->arcs[i]);
    struct digraph after;
    digraph_build(&after, deferral->vertex_count, deferral->digraph.label_count, arcs, count);
    for (size_t i = 0; i < profile->module_count; i++) {
        if (!subjects[i].shown)
            continue;
        struct fix_left left = left_of(deferral, &after, profile->modules[i], &subjects[i], root);
        if (left.cost.time_ns >= LEAST_LEFT_NS)
            ARENA_APPEND(arena, result->left, result->left_count, left);
    }
    digraph_free(&after);
    SORT(result->left, result->left_count, by_cost);
}

/* The costliest of what went, each as the outermost package that went whole. */
static void list_forbidden(struct fix_result *result, struct arena *arena,
                           const struct deferral *deferral)
{
    const struct profile *profile = &deferral->analysis->profile;
    struct fix_left *tops = arena_array(arena, profile->module_count, sizeof *tops);
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *top = profile->modules[i];
        if (!deferral_unloads(deferral, top) || !module_is_loaded(top))
            continue;
        int64_t gain_ns = deferral->gain_ns[deferral->analysis->graph.first_node_of[i]->index];
        for (const struct module *parent;
             (parent = profile_module(profile, name_parent(arena, top->name))) &&
             deferral_unloads(deferral, parent);)
            top = parent;
        /* What the standard library imports changes with its version. */
        tops[top->index].module = top->owner == OWNER_STDLIB ? NULL : top->name;
        tops[top->index].cost.time_ns += gain_ns;
        result->deferred.time_ns += gain_ns;
        result->deferred.modules++;
    }
    SORT(tops, profile->module_count, by_cost);
    for (size_t i = 0; i < profile->module_count && result->forbidden_count < MOST_FORBIDDEN; i++)
        if (tops[i].module && tops[i].cost.time_ns * 25 >= result->deferred.time_ns)
            ARENA_APPEND(arena, result->forbidden, result->forbidden_count, tops[i].module);
}

void fix_result_account(struct fix_result *result, struct arena *arena, struct deferral *deferral,
                        const char *root)
{
    list_left(result, arena, deferral, root);
    list_forbidden(result, arena, deferral);
}

static int by_size(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

void fix_times_set(struct fix_times *times, int64_t *time_ns, int64_t *cpu_ns, size_t count)
{
    SORT(time_ns, count, by_size);
    SORT(cpu_ns, count, by_size);
    times->median_ns = time_ns[count / 2];
    times->least_ns = time_ns[0];
    times->most_ns = time_ns[count - 1];
    times->cpu_ns = cpu_ns[count / 2];
}

/* The Mann-Whitney test, one-sided at 5%. */
bool runs_are_faster(const int64_t *before_ns, const int64_t *after_ns, size_t count)
{
    double wins = 0, n = (double)count;
    for (size_t i = 0; i < count * count; i++)
        wins += after_ns[i / count] < before_ns[i % count];
    return wins - n * n / 2 > 1.645 * n * sqrt((2 * n + 1) / 12);
}
