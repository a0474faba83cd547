#include "analysis/graph/entry.h"

/* The one edge by which this node, or for the program `__main__`, names code outside the standard
 * library that it has not come through. It has no `statement` if there are more, or none. */
static struct edge only_way_on(const struct analysis *analysis, const struct node *node,
                               const bool *passed)
{
    const struct graph *graph = &analysis->graph;
    struct edge only = {0};
    struct indexes leaving = arcs_in_group(&graph->digraph.leaving, node->index);
    for (size_t i = 0; i < leaving.count; i++) {
        struct edge edge = graph_edge(graph, leaving.items[i]);
        if (edge.kind != EDGE_TARGET || !edge.statement || edge.holder ||
            edge.to->module->owner == OWNER_STDLIB || !module_ran(edge.to->module) ||
            passed[edge.to->index] ||
            (!node->module && !arg_is(edge.span->args, KEY_IMPORTER, "__main__")))
            continue;
        if (only.statement && only.statement != edge.statement)
            return (struct edge){0};
        only = edge;
    }
    return only;
}

static bool stays_in_program(struct edge edge)
{
    const struct module *from = edge.from->module, *to = edge.to->module;
    return to->owner == edge.statement->owner &&
           (to->owner == OWNER_USER || !from || from->package == to->package);
}

bool *entry_statements(const struct analysis *analysis)
{
    const struct graph *graph = &analysis->graph;
    bool *is_entry = memory_array(analysis->profile.statement_count, sizeof *is_entry);
    bool *passed = memory_array(graph->node_count, sizeof *passed);
    struct edge edge = only_way_on(analysis, graph->nodes[0], passed);
    for (; edge.statement && stays_in_program(edge);
         edge = only_way_on(analysis, edge.to, passed)) {
        /* A module that is most of the cost itself is worth deferring. */
        if (edge.to->module->self_ns > edge.statement->total_ns / 2)
            break;
        is_entry[edge.statement->index] = passed[edge.to->index] = true;
    }
    free(passed);
    return is_entry;
}
