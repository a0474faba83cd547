/* Replays the imports in order, without the deferred ones. */
#include "analysis/deferral/cycles.h"

enum {
    NOT_STARTED = 0
};

#define FINISHED NO_INDEX

/* Edges are numbered from 1 here, and rise as their module's body goes on. */
struct cycles {
    uint32_t *first_edge; /* by node */
    uint32_t *next_edge;  /* of the same node */
    uint32_t *traced;     /* by edge: how far its target had come in the traced run */
    bool *enters_one;     /* by statement: a module that it loaded closed a cycle */
};

static const struct statement *statement_at(const struct profile *profile, const struct span *span)
{
    return span->category == CATEGORY_IMPORT ? profile_statement_of(profile, span) : NULL;
}

static bool is_deferred(const struct arc *arc, const bool *deferred)
{
    for (size_t i = 0; i < COUNT_OF(arc->labels); i++)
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
        const struct statement *statement = statement_at(profile, span);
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

/* Every submodule needs its own package while that runs, which is no cycle to worry about. */
static void note_traced(const struct deferral *deferral, const struct edge *edge, uint32_t reached)
{
    struct cycles *cycles = deferral->cycles;
    cycles->traced[edge->index + 1] = reached;
    if (reached == FINISHED || !edge->from->module ||
        (edge->kind == EDGE_PARENT &&
         name_is_within(edge->from->module->name, edge->to->module->name)))
        return;
    for (const struct span *span = edge->from->span; span; span = span->parent) {
        const struct statement *statement = statement_at(&deferral->analysis->profile, span);
        if (statement && cycles->enters_one[statement->index])
            return;
        if (statement)
            cycles->enters_one[statement->index] = true;
    }
}

/* With NULL for `deferred`, it takes note of the traced run. */
static struct broken_cycle replay(const struct deferral *deferral, const bool *deferred,
                                  const bool *gone)
{
    const struct cycles *cycles = deferral->cycles;
    const struct graph *graph = &deferral->analysis->graph;
    uint32_t *progress = memory_array(graph->node_count, sizeof *progress);
    uint32_t *stack = memory_array(graph->node_count, sizeof *stack);
    struct broken_cycle found = {0};
    for (size_t depth = 1; depth && !found.cause;) {
        uint32_t node = stack[depth - 1];
        uint32_t at = progress[node] ? cycles->next_edge[progress[node]] : cycles->first_edge[node];
        progress[node] = at ? at : FINISHED;
        depth -= !at;
        const struct arc *arc = at ? &graph->arcs[at - 1] : NULL;
        if (!arc || (deferred && (gone[arc->to] || is_deferred(arc, deferred))) ||
            progress[arc->from] == NOT_STARTED || progress[arc->also] == NOT_STARTED)
            continue;
        uint32_t reached = progress[arc->to];
        if (reached == NOT_STARTED) {
            stack[depth++] = arc->to;
            reached = FINISHED;
        }
        if (deferred && reached >= cycles->traced[at])
            continue;
        found.edge = graph_edge(graph, at - 1);
        if (deferred)
            found.cause = cause_of(deferral->analysis, &found.edge, deferred);
        else
            note_traced(deferral, &found.edge, reached);
    }
    free(progress);
    free(stack);
    return found;
}

static void find_cycles(struct deferral *deferral)
{
    const struct graph *graph = &deferral->analysis->graph;
    struct arena *arena = &deferral->arena;
    struct cycles *cycles = deferral->cycles = arena_bytes(arena, sizeof *cycles);
    *cycles = (struct cycles){arena_array(arena, graph->node_count, sizeof(uint32_t)),
                              arena_array(arena, graph->edge_count + 1, sizeof(uint32_t)),
                              arena_array(arena, graph->edge_count + 1, sizeof(uint32_t)),
                              arena_array(arena, graph->digraph.label_count, sizeof(bool))};
    for (uint32_t at = (uint32_t)graph->edge_count; at > 0; at--) {
        uint32_t *first = &cycles->first_edge[graph_edge(graph, at - 1).from->index];
        cycles->next_edge[at] = *first;
        *first = at;
    }
    replay(deferral, NULL, NULL);
}

struct broken_cycle cycle_broken(struct deferral *deferral, struct indexes statements,
                                 const bool *gone)
{
    if (!deferral->cycles)
        find_cycles(deferral);
    bool enters_one = false;
    for (size_t i = 0; i < statements.count; i++)
        enters_one |= deferral->cycles->enters_one[statements.items[i]];
    if (!enters_one)
        return (struct broken_cycle){0};
    bool *deferred = memory_array(deferral->analysis->profile.statement_count, sizeof *deferred);
    for (size_t i = 0; i < statements.count; i++)
        deferred[statements.items[i]] = true;
    struct broken_cycle found = replay(deferral, deferred, gone);
    free(deferred);
    return found;
}
