/* A module goes once every chosen statement that leads to it is deferred. So the modules to which
 * the same statements lead form a group, and each group is a possible step. With these gains,
 *
 *     A --> x (4 ms)      B --> y (10 ms) <-- C      B --> z (1 ms)
 *
 * the groups are {A}, {B, C} and {B}, which gain 4, 5 and 1 ms for each statement. The first step
 * is B and C, which takes y and z with it, and the second is A. */
#include "analysis/deferral/steps.h"

#include <sys/param.h>

enum {
    STEPS_PER_EXTRA = 8 /* later rounds take several steps at once, so that there are few rounds */
};

/* The statements that lead to a vertex and are in no step yet. The hash is the XOR of theirs, so
 * that vertices with the same statements can be grouped without keeping the sets. */
struct holders {
    uint64_t hash;
    int64_t count;
};

struct group {
    uint32_t vertex; /* any of its members */
    int64_t statement_count, gain_ns;
};

static uint64_t hash_of(const struct statement *statement)
{
    uint64_t hash = (statement->index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

/* Adds the statement to the holders of all that it leads to, or with -1, takes it out. */
static void count_holder(const struct deferral *deferral, struct holders *holders,
                         const struct statement *statement, int change)
{
    uint32_t *vertices = NULL;
    size_t count = 0;
    EACH_NAME(name, deferral, statement)
    {
        if (name->chosen)
            APPEND(vertices, count, name->vertex);
    }
    struct indexes reached = deferral_connected(deferral, (struct indexes){vertices, count}, false);
    for (size_t i = 0; i < reached.count; i++) {
        holders[reached.items[i]].hash ^= hash_of(statement);
        holders[reached.items[i]].count += change;
    }
    free(vertices);
}

static int by_gain_per_statement(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    int order = ORDER(b->gain_ns / b->statement_count, a->gain_ns / a->statement_count);
    return order ? order : ORDER(a->vertex, b->vertex);
}

/* The best come first. Returns how many there are. */
static size_t find_groups(const struct deferral *deferral, const struct holders *holders,
                          struct group *groups)
{
    struct lookup by_hash = {0};
    size_t count = 0;
    for (uint32_t vertex = 0; vertex < deferral->analysis->graph.node_count; vertex++) {
        if (!holders[vertex].count)
            continue;
        struct lookup_key key = {.first = (uintptr_t)holders[vertex].hash};
        struct group *group = lookup_get(&by_hash, key);
        if (!group) {
            group = &groups[count++];
            *group = (struct group){vertex, holders[vertex].count, 0};
            lookup_put(&by_hash, key, group);
        }
        group->gain_ns += deferral->gain_ns[vertex];
    }
    lookup_free(&by_hash);
    SORT(groups, count, by_gain_per_statement);
    return count;
}

/* Makes a step of the statements that still lead to the vertex. */
static void take(struct steps *steps, struct deferral *deferral, struct holders *holders,
                 uint32_t vertex)
{
    const struct analysis *analysis = deferral->analysis;
    struct step step = {0};
    struct indexes before = deferral_connected(deferral, (struct indexes){&vertex, 1}, true);
    for (size_t i = 0; i < before.count; i++) {
        if (before.items[i] < analysis->graph.node_count)
            continue;
        const struct name *name = &deferral->names[before.items[i] - analysis->graph.node_count];
        if (!name->chosen || name->committed)
            continue;
        ARENA_APPEND(&steps->arena, step.statements, step.statement_count, name->statement->index);
        EACH_NAME(sibling, deferral, name->statement)
        sibling->committed = sibling->chosen;
    }
    for (size_t i = 0; i < step.statement_count; i++)
        count_holder(deferral, holders, analysis->profile.statements[step.statements[i]], -1);
    ARENA_APPEND(&steps->arena, steps->items, steps->count, step);
}

void steps_add(struct steps *steps, struct deferral *deferral)
{
    struct holders *holders = memory_array(deferral->vertex_count, sizeof *holders);
    struct group *groups = memory_array(deferral->vertex_count, sizeof *groups);
    const struct statement *counted = NULL;
    for (size_t i = 0; i < deferral->name_count; i++) {
        const struct name *name = &deferral->names[i];
        if (name->chosen && !name->committed && name->statement != counted)
            count_holder(deferral, holders, counted = name->statement, 1);
    }
    size_t first = steps->count;
    for (size_t count; (count = find_groups(deferral, holders, groups));) {
        size_t batch = MIN(count, MAX(1, (steps->count - first) / STEPS_PER_EXTRA));
        for (size_t i = 0; i < batch; i++)
            if (holders[groups[i].vertex].count)
                take(steps, deferral, holders, groups[i].vertex);
    }
    for (size_t i = 0; i < deferral->name_count; i++)
        deferral->names[i].chosen = deferral->names[i].committed;
    free(groups);
    free(holders);
}

static void undo(struct steps *steps, struct step *step, struct deferral *deferral,
                 struct name *name)
{
    name->chosen = false;
    struct indexes imports =
        arcs_in_group(&deferral->digraph.labelled, deferral_label(deferral, name->vertex));
    for (size_t i = 0; i < imports.count; i++) {
        if (deferral->gone[deferral->arcs[imports.items[i]].from])
            continue;
        struct indexes back = deferral_restore(deferral, name->vertex);
        for (size_t j = 0; j < back.count; j++)
            ARENA_APPEND(&steps->arena, step->vertices, step->vertex_count, back.items[j]);
    }
}

/* It undoes the steps from the last to the first. What comes back with a step is what it took. */
void steps_find_losses(struct steps *steps, struct deferral *deferral)
{
    struct statement *const *statements = deferral->analysis->profile.statements;
    deferral_settle(deferral);
    for (size_t number = steps->count; number-- > 0;) {
        struct step *step = &steps->items[number];
        for (size_t i = 0; i < step->statement_count; i++)
            EACH_NAME(name, deferral, statements[step->statements[i]])
        undo(steps, step, deferral, name);
    }
    for (size_t i = 0; i < deferral->name_count; i++)
        deferral->names[i].chosen = deferral->names[i].committed;
    deferral_settle(deferral);
}
