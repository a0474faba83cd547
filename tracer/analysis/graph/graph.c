#include "analysis/graph/graph.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/graph/digraph.h"

const char *const edge_kind_names[] = {"import", "parent", "direct", "reference", "present"};

struct edge graph_edge(const struct graph *graph, size_t index)
{
    const struct arc *arc = &graph->arcs[index];
    struct edge_origin origin = graph->origins[index];
    uint32_t holder = origin.from_holder ? arc->from : arc->also;
    return (struct edge){.from = graph->nodes[origin.from_holder ? arc->also : arc->from],
                         .to = graph->nodes[arc->to],
                         .kind = origin.kind,
                         .index = (uint32_t)index,
                         .statement =
                             arc->labels[0] == NO_INDEX ? NULL : graph->statements[arc->labels[0]],
                         .span = origin.span,
                         .holder = holder ? graph->nodes[holder] : NULL};
}

struct cost graph_cost(const struct graph *graph, struct indexes nodes)
{
    struct cost cost = {0};
    struct lookup counted = {0};
    for (size_t i = 0; i < nodes.count; i++) {
        const struct node *node = graph->nodes[nodes.items[i]];
        cost.time_ns += node->self.time_ns;
        cost.memory_kb += node->self.memory_kb - node->freed_kb;
        if (node->self.modules && graph->first_node_of[node->module->index]->next_of_module)
            lookup_put(&counted, (struct lookup_key){.first = node->module->index}, node->module);
        else
            cost.modules += node->self.modules;
    }
    cost.modules += counted.count;
    cost.memory_kb = MAX(cost.memory_kb, 0);
    lookup_free(&counted);
    return cost;
}

/* A node retains itself and all that would no longer load without it. With these self times:
 *
 *     program -> a (1 ms) -> private (4 ms)
 *                a        -> shared (8 ms)
 *     program -> b (2 ms) -> shared
 *
 * importing `a` takes 13 ms, but it retains only 5 ms, because `b` would still load `shared`. The
 * dominator of a node is the nearest one that retains it: `a` for `private`, and the program for
 * `shared`.
 *
 * The usual method adds up a dominator tree. That fails here, because an import inside a function
 * needs both the caller's module and the function's. Each then retains the target, though neither
 * retains the other. So each node is removed in turn, to see what is lost. */
static void retain_nodes(struct graph *graph)
{
    size_t *retained_counts = memory_array(graph->node_count, sizeof *retained_counts);
    retained_counts[0] = SIZE_MAX;
    for (size_t i = 1; i < graph->node_count; i++)
        graph->nodes[i]->dominator = graph->nodes[0];
    for (uint32_t i = 1; i < graph->node_count; i++) {
        struct node *node = graph->nodes[i];
        struct indexes lost =
            digraph_lost(&graph->digraph, (struct indexes){&i, 1}, (struct indexes){0});
        retained_counts[i] = lost.count;
        node->retained = node->self;
        node->retained.memory_kb -= node->freed_kb;
        for (size_t j = 0; j < lost.count; j++) {
            struct node *other = graph->nodes[lost.items[j]];
            if (other == node)
                continue;
            node->retained.time_ns += other->self.time_ns;
            node->retained.memory_kb += other->self.memory_kb - other->freed_kb;
            node->retained.modules += other->self.modules;
            if (lost.count < retained_counts[other->dominator->index])
                other->dominator = node;
        }
        node->retained.memory_kb = MAX(node->retained.memory_kb, 0);
    }
    free(retained_counts);
}

static void retain_modules(struct graph *graph)
{
    for (size_t i = graph->node_count; i-- > 1;) {
        struct node *node = graph->nodes[i];
        struct module *module = node->module;
        node->next_of_module = graph->first_node_of[module->index];
        graph->first_node_of[module->index] = node;
        module->dominator = node->dominator->module;
        module->retained.time_ns += node->retained.time_ns;
        module->retained.memory_kb += node->retained.memory_kb;
        if (node->retained.modules > module->retained.modules)
            module->retained.modules = node->retained.modules;
    }
}

static void retain_packages(const struct graph *graph, const struct profile *profile)
{
    uint32_t *members = memory_array(graph->node_count, sizeof *members);
    for (size_t i = 0; i < profile->package_count; i++) {
        struct package *package = profile->packages[i];
        size_t count = 0;
        for (const struct module *module = package->first_module; module;
             module = module->next_in_package)
            for (const struct node *node = graph->first_node_of[module->index]; node;
                 node = node->next_of_module)
                members[count++] = node->index;
        package->retained =
            graph_cost(graph, digraph_lost(&graph->digraph, (struct indexes){members, count},
                                           (struct indexes){0}));
    }
    free(members);
}

void graph_find_retained(struct graph *graph, struct profile *profile)
{
    graph->first_node_of =
        arena_array(&graph->arena, profile->module_count, sizeof *graph->first_node_of);
    retain_nodes(graph);
    retain_modules(graph);
    retain_packages(graph, profile);
}

void graph_free(struct graph *graph)
{
    free(graph->origins);
    free(graph->arcs);
    digraph_free(&graph->digraph);
    arena_free(&graph->arena);
}

struct indexes graph_nodes_of(const struct graph *graph, const struct module *module,
                              struct arena *arena)
{
    uint32_t *nodes = NULL;
    size_t count = 0;
    for (const struct node *node = graph->first_node_of[module->index]; node;
         node = node->next_of_module)
        ARENA_APPEND(arena, nodes, count, node->index);
    return (struct indexes){nodes, count};
}
