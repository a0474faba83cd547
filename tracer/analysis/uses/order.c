/* Replays the imports in order, without the deferred ones. */
#include "analysis/uses/order.h"

#include "analysis/uses/index.h"

enum {
    NOT_STARTED = 0
};

#define FINISHED NO_INDEX

/* Edges are numbered from 1 here, and rise as their module's body goes on. */
struct order {
    uint32_t *first_edge; /* by node */
    uint32_t *next_edge;  /* of the same node */
    uint32_t *traced;     /* by edge: how far its target had come in the traced run */
};

static bool is_deferred(const struct arc *arc, const bool *deferred)
{
    for (size_t i = 0; deferred && i < COUNT_OF(arc->labels); i++)
        if (arc->labels[i] != NO_INDEX && deferred[arc->labels[i]])
            return true;
    return false;
}

/* Binding a half-run module does no harm until something is read from it. */
static bool reads_at_once(const struct analysis *analysis, const struct edge *edge)
{
    if (edge->kind != EDGE_TARGET || !edge->statement)
        return false;
    const struct args *args = edge->span->args;
    size_t names = arg_list(args, KEY_FROMLIST)->count;
    if (names && profile_module_of(&analysis->profile, edge->span) == edge->to->module)
        return names > arg_list(args, KEY_SUBMODULES)->count;
    const struct statement_uses *own = &uses_of(analysis)->of_statement[edge->statement->index];
    for (size_t i = 0; i < own->use_count; i++)
        if (own->uses[i]->binding && own->uses[i]->during == edge->from->module)
            return true;
    return false;
}

/* The innermost deferred statement on the way to its load in the traced run. */
static const struct statement *deferred_above(const struct profile *profile,
                                              const struct node *node, const bool *deferred)
{
    for (const struct span *span = node->span; span; span = span->parent) {
        const struct statement *statement =
            span->category == CATEGORY_IMPORT ? profile_statement_of(profile, span) : NULL;
        if (statement && deferred[statement->index])
            return statement;
    }
    return NULL;
}

static const struct statement *cause_of(const struct analysis *analysis, const struct edge *edge,
                                        const bool *deferred)
{
    if (!reads_at_once(analysis, edge))
        return NULL;
    const struct statement *cause = deferred_above(&analysis->profile, edge->from, deferred);
    return cause ? cause : deferred_above(&analysis->profile, edge->to, deferred);
}

static struct reordering reordering_at(const struct analysis *analysis, struct edge edge,
                                       const bool *deferred)
{
    const struct statement *cause = cause_of(analysis, &edge, deferred);
    if (!cause)
        return (struct reordering){0};
    struct edge *kept = arena_bytes(uses_of(analysis)->arena, sizeof *kept);
    *kept = edge;
    return (struct reordering){kept, cause};
}

/* With nothing deferred, it fills in order->traced. */
static struct reordering replay(const struct analysis *analysis, const struct order *order,
                                const bool *deferred)
{
    const struct graph *graph = &analysis->graph;
    uint32_t *progress = memory_array(graph->node_count, sizeof *progress);
    uint32_t *stack = memory_array(graph->node_count, sizeof *stack);
    struct reordering found = {0};
    for (size_t depth = 1; depth && !found.cause;) {
        uint32_t node = stack[depth - 1];
        uint32_t at = progress[node] ? order->next_edge[progress[node]] : order->first_edge[node];
        progress[node] = at ? at : FINISHED;
        depth -= !at;
        if (!at || is_deferred(&graph->arcs[at - 1], deferred))
            continue;
        struct edge edge = graph_edge(graph, at - 1);
        if (edge.holder && progress[edge.holder->index] == NOT_STARTED)
            continue;
        uint32_t reached = progress[edge.to->index];
        if (reached == NOT_STARTED) {
            stack[depth++] = edge.to->index;
            reached = FINISHED;
        }
        if (!deferred)
            order->traced[at] = reached;
        else if (reached < order->traced[at])
            found = reordering_at(analysis, edge, deferred);
    }
    free(progress);
    free(stack);
    return found;
}

static const struct order *order_of(const struct analysis *analysis)
{
    struct uses *uses = uses_of(analysis);
    if (uses->order)
        return uses->order;
    const struct graph *graph = &analysis->graph;
    struct order *order = uses->order = arena_bytes(uses->arena, sizeof *order);
    *order = (struct order){arena_array(uses->arena, graph->node_count, sizeof(uint32_t)),
                            arena_array(uses->arena, graph->edge_count + 1, sizeof(uint32_t)),
                            arena_array(uses->arena, graph->edge_count + 1, sizeof(uint32_t))};
    for (uint32_t at = (uint32_t)graph->edge_count; at > 0; at--) {
        uint32_t *first = &order->first_edge[graph_edge(graph, at - 1).from->index];
        order->next_edge[at] = *first;
        *first = at;
    }
    replay(analysis, order, NULL);
    return order;
}

struct reordering order_broken(const struct analysis *analysis, const bool *deferred)
{
    return replay(analysis, order_of(analysis), deferred);
}
