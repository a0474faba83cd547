#include "analysis/plan/demand.h"

#include "analysis/uses/index.h"

struct builder {
    const struct graph *graph;
    uint32_t *use_nodes; /* by statement; 0 where there is none */
    struct arc *arcs;
    size_t arc_count;
    struct lookup seen;
};

static bool *find_lost(const struct digraph *graph, const bool *deferred)
{
    uint32_t *labels = NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < graph->label_count; i++)
        if (deferred[i])
            APPEND(labels, count, i);
    struct indexes lost = digraph_lost(graph, (struct indexes){0}, (struct indexes){labels, count});
    bool *is_lost = memory_array(graph->node_count, sizeof *is_lost);
    for (size_t i = 0; i < lost.count; i++)
        is_lost[lost.items[i]] = true;
    free(labels);
    return is_lost;
}

/* A `from` import that passes the name on is a use unless it is deferred, and unused, itself. */
static void add_use_from(struct builder *builder, uint32_t user, uint32_t to, const struct use *use)
{
    uint32_t feeds = use->feeds ? (uint32_t)use->feeds->statement->index : NO_INDEX;
    APPEND(builder->arcs, builder->arc_count,
           (struct arc){.from = user, .to = to, .labels = {feeds, NO_INDEX}});
    if (use->feeds && builder->use_nodes[feeds])
        APPEND(builder->arcs, builder->arc_count,
               (struct arc){user, to, {NO_INDEX, NO_INDEX}, builder->use_nodes[feeds]});
}

static bool imports_itself(const struct graph *graph, const struct node *user,
                           const struct node *submodule)
{
    struct indexes arcs = arcs_in_group(&graph->digraph.leaving, user->index);
    for (size_t i = 0; i < arcs.count; i++)
        if (graph->arcs[arcs.items[i]].to == submodule->index)
            return true;
    return false;
}

/* The reader of a submodule relies on the statement only if nothing else would load that. */
static void add_use(struct builder *builder, uint32_t to, const struct use *use,
                    const bool *is_lost)
{
    struct node *const *first_node_of = builder->graph->first_node_of;
    const struct node *submodule = use->submodule ? first_node_of[use->submodule->index] : NULL;
    struct lookup_key key = {to, (uintptr_t)use->during,
                             use->feeds ? (uintptr_t)use->feeds->statement : 0};
    const struct node *user = use->during ? first_node_of[use->during->index] : NULL;
    if (lookup_get(&builder->seen, key) || (submodule && !is_lost[submodule->index]) ||
        (submodule && user && imports_itself(builder->graph, user, submodule)))
        return;
    lookup_put(&builder->seen, key, builder);
    for (user = user ? user : builder->graph->nodes[0]; user; user = user->next_of_module)
        add_use_from(builder, user->index, to, use);
}

static void add_imports(struct builder *builder, uint32_t label)
{
    const struct digraph *graph = &builder->graph->digraph;
    struct indexes labelled = arcs_in_group(&graph->labelled, label);
    for (size_t i = 0; i < labelled.count; i++) {
        struct arc arc = graph->arcs[labelled.items[i]];
        arc.labels[arc.labels[0] != label] = NO_INDEX;
        arc.also = builder->use_nodes[label];
        APPEND(builder->arcs, builder->arc_count, arc);
    }
}

void demand_build(struct demand *demand, const struct analysis *analysis, const bool *deferred,
                  const bool *first)
{
    const struct digraph *graph = &analysis->graph.digraph;
    const struct statement_uses *uses = uses_of(analysis)->of_statement;
    struct builder builder = {.graph = &analysis->graph,
                              .use_nodes = memory_array(graph->label_count, sizeof(uint32_t))};
    bool *lost_first = find_lost(graph, first), *lost = find_lost(graph, deferred);
    size_t node_count = graph->node_count;
    for (size_t i = 0; i < graph->arc_count; i++)
        APPEND(builder.arcs, builder.arc_count, graph->arcs[i]);
    for (uint32_t i = 0; i < graph->label_count; i++)
        builder.use_nodes[i] = deferred[i] && uses[i].use_count ? (uint32_t)node_count++ : 0;
    for (uint32_t i = 0; i < graph->label_count; i++) {
        if (!builder.use_nodes[i])
            continue;
        for (size_t j = 0; j < uses[i].use_count; j++)
            add_use(&builder, builder.use_nodes[i], uses[i].uses[j], first[i] ? lost_first : lost);
        add_imports(&builder, i);
    }
    demand->arcs = builder.arcs;
    digraph_build(&demand->digraph, node_count, graph->label_count, builder.arcs,
                  builder.arc_count);
    free(lost_first);
    free(lost);
    free(builder.use_nodes);
    lookup_free(&builder.seen);
}

void demand_free(struct demand *demand)
{
    digraph_free(&demand->digraph);
    free(demand->arcs);
}
