/* Finds the fewest labels (import statements) whose removal cuts the targets off from the root:
 *
 *     root -A-> 1 -B-> 2 -D-> target
 *               1 -C-> 3 -E-> target
 *
 * The smallest cut is {A}. If A may not be removed, four cuts of two labels remain, and the answer
 * is the one nearest the target, {D, E}.
 *
 * A minimum cut is as large as a maximum flow. Each removable label becomes two vertices, an
 * entrance and an exit, joined by an edge with room for one unit; all other edges are unlimited.
 * Units are sent along shortest paths until none gets through (Edmonds-Karp). The cut is then the
 * labels whose entrance can still be reached, but not their exit. The searches run backwards from
 * the targets and build the network as they go, so they touch only what leads there.
 *
 * With prices, a label's edge has its price as room, and a target sends no more than its gain. The
 * gains that find no way to the root are then worth more than the labels that hold them back. */
#include "analysis/graph/digraph.h"

#include <stdlib.h>
#include <sys/param.h>

#define UNLIMITED (INT64_MAX / 4)

enum {
    FEW_UNITS = 4, /* past this flow, one search that finds many paths beats many short searches */
    /* Edges 0 and 1 are unused, so that 0 can mean no edge. A new vertex is then all zeros, and its
     * memory is not touched until a search comes to it. */
    NO_EDGE = 0,
    FIRST_EDGE = 2
};

/* Edges come in pairs, so number ^ 1 is the reverse. They point from target to root. */
struct flow_edge {
    uint32_t to, next;
    int64_t capacity;
};

struct flow_vertex {
    uint32_t first_edge;
    uint32_t arrived_by;
    uint32_t search; /* the latest to reach it */
    bool expanded;   /* it has all its edges towards the root */
};

struct min_cut {
    const struct digraph *graph;
    const bool *removable; /* NULL if all labels are, at their `prices` */
    const int64_t *prices;
    int64_t *unsent; /* by node: what is left of its gain; NULL if targets have no limit */
    struct flow_vertex *vertices; /* the nodes, then two for each label */
    struct flow_edge *edges;
    size_t edge_count, edge_room; /* each cut starts again with no edges, and keeps the room */
    uint32_t search;
    uint32_t *queue;
    size_t reached, work;
    uint32_t *cut;
};

static void add_edge(struct min_cut *network, uint32_t from, uint32_t to, int64_t capacity)
{
    struct flow_vertex *vertices = network->vertices;
    uint32_t edge = (uint32_t)network->edge_count;
    network->edge_count += 2;
    if (network->edge_count > network->edge_room) {
        network->edge_room = 2 * network->edge_count;
        network->edges = memory_checked(
            reallocarray(network->edges, network->edge_room, sizeof *network->edges));
    }
    network->edges[edge] = (struct flow_edge){to, vertices[from].first_edge, capacity};
    vertices[from].first_edge = edge;
    network->edges[edge + 1] = (struct flow_edge){from, vertices[to].first_edge, 0};
    vertices[to].first_edge = edge + 1;
}

/* The label's exit is the next vertex. */
static uint32_t entrance_of(const struct min_cut *network, uint32_t label)
{
    return (uint32_t)network->graph->node_count + 2 * label;
}

static uint32_t removable_label(const struct arc *arc, const bool *removable)
{
    for (size_t i = COUNT_OF(arc->labels); i-- > 0;)
        if (arc->labels[i] != NO_INDEX && (!removable || removable[arc->labels[i]]))
            return arc->labels[i];
    return NO_INDEX;
}

struct min_cut *min_cut_new(const struct digraph *graph, const bool *removable)
{
    size_t size = graph->node_count + 2 * graph->label_count;
    struct min_cut *network = memory_array(1, sizeof *network);
    *network = (struct min_cut){.graph = graph,
                                .removable = removable,
                                .edges = memory_array(FIRST_EDGE, sizeof *network->edges),
                                .edge_count = FIRST_EDGE,
                                .edge_room = FIRST_EDGE,
                                .vertices = memory_array(size, sizeof *network->vertices),
                                .queue = memory_array(size, sizeof *network->queue),
                                .cut = memory_array(graph->label_count, sizeof *network->cut)};
    return network;
}

static void reach(struct min_cut *network, uint32_t index, uint32_t edge)
{
    struct flow_vertex *vertex = &network->vertices[index];
    if (vertex->search != network->search) {
        vertex->search = network->search;
        vertex->arrived_by = edge;
        network->queue[network->reached++] = index;
    }
}

static void expand(struct min_cut *network, uint32_t node)
{
    struct indexes entering = arcs_in_group(&network->graph->entering, node);
    network->vertices[node].expanded = true;
    for (size_t i = 0; i < entering.count; i++) {
        const struct arc *arc = &network->graph->arcs[entering.items[i]];
        uint32_t label = removable_label(arc, network->removable);
        if (label == NO_INDEX) {
            add_edge(network, node, arc->from, UNLIMITED);
            continue;
        }
        uint32_t entrance = entrance_of(network, label), exit = entrance + 1;
        if (!network->vertices[entrance].expanded)
            add_edge(network, entrance, exit, network->prices ? network->prices[label] : 1);
        network->vertices[entrance].expanded = true;
        add_edge(network, node, entrance, UNLIMITED);
        add_edge(network, exit, arc->from, UNLIMITED);
        /* If this search has passed the exit already, it did not see the new edge. */
        if (network->vertices[exit].search == network->search)
            reach(network, arc->from, network->vertices[exit].first_edge);
    }
}

/* Searches breadth first from the targets. A `thorough` search goes on after it finds the root, to
 * find more paths. No search passes through the root. */
static bool reaches_root(struct min_cut *network, struct indexes targets, bool thorough)
{
    const struct flow_vertex *root = network->vertices;
    network->search++;
    network->reached = 0;
    for (size_t i = 0; i < targets.count; i++)
        if (!network->unsent || network->unsent[targets.items[i]])
            reach(network, targets.items[i], NO_EDGE);
    for (size_t i = 0; i < network->reached && (thorough || root->search != network->search); i++) {
        uint32_t index = network->queue[i];
        if (index == 0)
            continue;
        if (index < network->graph->node_count && !network->vertices[index].expanded)
            expand(network, index);
        for (uint32_t edge = network->vertices[index].first_edge; edge != NO_EDGE;
             edge = network->edges[edge].next)
            if (network->edges[edge].capacity > 0)
                reach(network, network->edges[edge].to, edge);
    }
    network->work += network->reached;
    return root->search == network->search;
}

static uint32_t source_of(const struct min_cut *network, uint32_t edge)
{
    return network->edges[edge ^ 1].to;
}

/* Sends what fits along the search's path that ends in `last`, and returns how much that is. */
static int64_t augment(struct min_cut *network, uint32_t last)
{
    int64_t room = UNLIMITED;
    uint32_t start = 0;
    for (uint32_t edge = last; edge != NO_EDGE && room;
         edge = network->vertices[start].arrived_by) {
        room = MIN(room, network->edges[edge].capacity);
        start = source_of(network, edge);
    }
    if (room && network->unsent) {
        room = MIN(room, network->unsent[start]);
        network->unsent[start] -= room;
    }
    for (uint32_t edge = last; edge != NO_EDGE && room;
         edge = network->vertices[source_of(network, edge)].arrived_by) {
        network->edges[edge].capacity -= room;
        network->edges[edge ^ 1].capacity += room;
    }
    return room;
}

/* False if it would take over `most` paths. A search can yield a path for each edge into the root.
 */
static bool saturate(struct min_cut *network, struct indexes targets, size_t most)
{
    size_t flow = 0;
    while (reaches_root(network, targets, network->unsent || flow > FEW_UNITS)) {
        for (uint32_t back = network->vertices[0].first_edge; back != NO_EDGE;
             back = network->edges[back].next) {
            uint32_t source = network->edges[back].to;
            if (source == 0 || network->vertices[source].search != network->search)
                continue;
            int64_t room = augment(network, back ^ 1);
            if (room > UNLIMITED / 2 || (room && ++flow > most))
                return false;
        }
    }
    return true;
}

struct indexes min_cut_find(struct min_cut *network, struct indexes targets, size_t most)
{
    bool possible = saturate(network, targets, most);
    struct indexes cut = {network->cut, 0};
    size_t node_count = network->graph->node_count;
    for (size_t i = 0; possible && i < network->reached; i++) {
        size_t index = network->queue[i];
        if (index >= node_count && (index - node_count) % 2 == 0 &&
            network->vertices[index + 1].search != network->search)
            network->cut[cut.count++] = (uint32_t)((index - node_count) / 2);
    }
    while (network->edge_count > FIRST_EDGE)
        network->vertices[network->edges[--network->edge_count].to] = (struct flow_vertex){0};
    return cut;
}

int64_t min_cut_best(const struct digraph *graph, const int64_t *prices, const int64_t *gains,
                     bool *cut_off)
{
    struct min_cut *network = min_cut_new(graph, NULL);
    network->prices = prices;
    network->unsent = memory_array(graph->node_count, sizeof *network->unsent);
    uint32_t *targets = NULL;
    size_t count = 0;
    for (uint32_t node = 1; node < graph->node_count; node++)
        if ((network->unsent[node] = MAX(gains[node], 0)))
            APPEND(targets, count, node);
    saturate(network, (struct indexes){targets, count}, SIZE_MAX);
    int64_t profit = 0;
    for (size_t node = 0; node < graph->node_count; node++) {
        cut_off[node] = network->vertices[node].search == network->search;
        profit += network->unsent[node];
    }
    free(targets);
    min_cut_free(network);
    return profit;
}

size_t min_cut_work(const struct min_cut *network)
{
    return network->work;
}

void min_cut_free(struct min_cut *network)
{
    free(network->vertices);
    free(network->edges);
    free(network->queue);
    free(network->cut);
    free(network->unsent);
    free(network);
}
