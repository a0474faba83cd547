/* Statements that pay only together: the smallest cut that drops a costly module or package. */
#include <string.h>

#include "analysis/graph/entry.h"
#include "analysis/graph/savings.h"
#include "analysis/ranking.h"

enum {
    MODULE_TARGETS = 40, /* the costliest, for which a group is sought */
    PACKAGE_TARGETS = 10,
    MOST_WORK = 1000000, /* fewer are tried in a vast graph, where each search is long */
    GAIN_SHARE = 5,      /* a group must beat its members' sum by one part in this many */
    FEW_STATEMENTS = 4,  /* a larger group must be worth its edits: */
    WORTH_AN_EDIT_NS = 2000000
};

struct search {
    const struct analysis *analysis;
    struct savings *savings;
    const int64_t *alone_ns;
    struct min_cut *network;
    size_t most_work;
};

static bool is_listed(const struct savings *savings, const struct saving *group)
{
    for (size_t i = savings->count; i-- > 0 && savings->items[i].statement_count > 1;)
        if (savings->items[i].statement_count == group->statement_count &&
            memcmp(savings->items[i].statements, group->statements,
                   group->statement_count * sizeof *group->statements) == 0)
            return true;
    return false;
}

static void seek_group(struct search *search, struct indexes targets, int64_t retained_ns)
{
    size_t work = min_cut_work(search->network);
    if (work >= search->most_work)
        return;
    /* Each statement of a cut can take a search of the whole graph. */
    size_t affordable = (search->most_work - work) * 10 / search->analysis->graph.node_count;
    size_t worthwhile = (size_t)(retained_ns / WORTH_AN_EDIT_NS);
    size_t most = worthwhile < affordable ? worthwhile : affordable;
    struct indexes cut =
        min_cut_find(search->network, targets, most > FEW_STATEMENTS ? most : FEW_STATEMENTS);
    if (cut.count < 2)
        return;
    struct saving group = saving_of_labels(search->analysis, search->savings, cut);
    for (size_t i = 0; i < cut.count; i++)
        group.apart_ns += search->alone_ns[cut.items[i]];
    int64_t gain_ns = group.saved.time_ns - group.apart_ns;
    if (time_is_notable(&search->analysis->profile, gain_ns) &&
        gain_ns >= group.apart_ns / GAIN_SHARE && !is_listed(search->savings, &group))
        APPEND(search->savings->items, search->savings->count, group);
}

static const struct node *costliest_node(const struct graph *graph, const struct module *module)
{
    const struct node *best = graph->first_node_of[module->index];
    for (const struct node *node = best; node; node = node->next_of_module)
        if (node->retained.time_ns > best->retained.time_ns)
            best = node;
    return best;
}

/* Seeks a group for each of the costliest packages and modules. For a package it is enough to cut
 * off the top module, since every import of a submodule needs that. */
static void seek_in_scope(struct search *search)
{
    const struct profile *profile = &search->analysis->profile;
    const struct graph *graph = &search->analysis->graph;
    struct arena arena = {0};
    size_t count;
    const struct package **packages = rank_packages(&arena, profile, MEASURE_RETAINED, &count);
    for (size_t i = 0; i < count && i < PACKAGE_TARGETS; i++) {
        const struct module *top = profile_module(profile, packages[i]->name);
        const struct node *node = top ? costliest_node(graph, top) : NULL;
        if (node)
            seek_group(search, (struct indexes){&node->index, 1}, packages[i]->retained.time_ns);
    }
    const struct module **modules = rank_modules(&arena, profile, MEASURE_RETAINED, &count);
    for (size_t i = 0; i < count && i < MODULE_TARGETS; i++)
        seek_group(search, (struct indexes){&costliest_node(graph, modules[i])->index, 1},
                   modules[i]->retained.time_ns);
    arena_free(&arena);
}

/* A group is sought in one process, and valued over all. */
void savings_add_groups(const struct analysis *analysis, struct savings *savings,
                        const int64_t *alone_ns)
{
    const struct profile *profile = &analysis->profile;
    bool *stays = entry_statements(analysis);
    for (size_t i = 0; i < profile->statement_count; i++)
        stays[i] |= !statement_can_be_deferred(profile->statements[i]) ||
                    profile->statements[i]->in_function;
    bool *removable = memory_array(profile->statement_count, sizeof *removable);
    struct search search = {analysis, savings, alone_ns,
                            .network = min_cut_new(&analysis->graph.digraph, removable)};
    for (enum scope scope = SCOPE_OWN; scope <= SCOPE_LIBRARY; scope++) {
        for (size_t i = 0; i < profile->statement_count; i++)
            removable[i] = !stays[i] && scope_has(profile, scope, profile->statements[i]);
        search.most_work = min_cut_work(search.network) + MOST_WORK;
        seek_in_scope(&search);
    }
    min_cut_free(search.network);
    free(removable);
    free(stays);
}
