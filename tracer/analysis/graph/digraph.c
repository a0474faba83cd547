#include "analysis/graph/digraph.h"

enum grouping {
    BY_SOURCE,
    BY_TARGET,
    BY_LABEL
};

/* An arc is in up to two groups, one for each `slot` (0 or 1). NO_INDEX for an empty slot. */
static uint32_t group_of(const struct arc *arc, enum grouping grouping, int slot)
{
    if (grouping == BY_LABEL)
        return arc->labels[slot];
    if (grouping == BY_TARGET)
        return slot ? NO_INDEX : arc->to;
    return !slot ? arc->from : arc->also && arc->also != arc->from ? arc->also : NO_INDEX;
}

/* A counting sort. The sizes are counted two places up, so that placing the arcs moves each entry
 * of `starts` to where its own group begins. */
static struct arc_groups group_arcs(struct digraph *graph, enum grouping grouping, size_t count)
{
    uint32_t *starts = arena_array(&graph->arena, count + 2, sizeof *starts);
    for (size_t i = 0; i < 2 * graph->arc_count; i++) {
        uint32_t group = group_of(&graph->arcs[i / 2], grouping, i % 2);
        if (group != NO_INDEX)
            starts[group + 2]++;
    }
    for (size_t group = 0; group < count; group++)
        starts[group + 2] += starts[group + 1];
    uint32_t *arcs = arena_array(&graph->arena, starts[count + 1], sizeof *arcs);
    for (size_t i = 0; i < 2 * graph->arc_count; i++) {
        uint32_t group = group_of(&graph->arcs[i / 2], grouping, i % 2);
        if (group != NO_INDEX)
            arcs[starts[group + 1]++] = (uint32_t)(i / 2);
    }
    return (struct arc_groups){starts, arcs};
}

struct indexes arcs_in_group(const struct arc_groups *groups, uint32_t group)
{
    return (struct indexes){groups->arcs + groups->starts[group],
                            groups->starts[group + 1] - groups->starts[group]};
}

bool digraph_reaches(const struct digraph *graph, uint32_t node)
{
    return node == 0 || graph->tree_arc[node] != NO_INDEX;
}

static void build_spanning_tree(struct digraph *graph)
{
    for (size_t node = 0; node < graph->node_count; node++)
        graph->tree_arc[node] = NO_INDEX;
    uint32_t *queue = graph->candidates;
    size_t count = 0;
    queue[count++] = 0;
    for (size_t i = 0; i < count; i++) {
        struct indexes leaving = arcs_in_group(&graph->leaving, queue[i]);
        for (size_t j = 0; j < leaving.count; j++) {
            const struct arc *arc = &graph->arcs[leaving.items[j]];
            if (!digraph_reaches(graph, arc->to) && digraph_reaches(graph, arc->from) &&
                digraph_reaches(graph, arc->also)) {
                graph->tree_arc[arc->to] = leaving.items[j];
                queue[count++] = arc->to;
            }
        }
    }
}

void digraph_build(struct digraph *graph, size_t node_count, size_t label_count,
                   const struct arc *arcs, size_t arc_count)
{
    *graph = (struct digraph){
        .node_count = node_count, .label_count = label_count, .arcs = arcs, .arc_count = arc_count};
    graph->leaving = group_arcs(graph, BY_SOURCE, node_count);
    graph->entering = group_arcs(graph, BY_TARGET, node_count);
    graph->labelled = group_arcs(graph, BY_LABEL, label_count);
    graph->tree_arc = arena_array(&graph->arena, node_count, sizeof *graph->tree_arc);
    graph->candidates = arena_array(&graph->arena, node_count, sizeof *graph->candidates);
    graph->reconnected = arena_array(&graph->arena, node_count, sizeof *graph->reconnected);
    graph->node_removed = arena_array(&graph->arena, node_count, sizeof(bool));
    graph->is_candidate = arena_array(&graph->arena, node_count, sizeof(bool));
    graph->label_removed = arena_array(&graph->arena, label_count, sizeof(bool));
    build_spanning_tree(graph);
}

void digraph_free(struct digraph *graph)
{
    arena_free(&graph->arena);
}

static void mark(bool *flags, struct indexes indexes, bool value)
{
    for (size_t i = 0; i < indexes.count; i++)
        flags[indexes.items[i]] = value;
}

static size_t add_candidate(const struct digraph *graph, uint32_t node, size_t count)
{
    if (graph->is_candidate[node] || graph->tree_arc[node] == NO_INDEX)
        return count;
    graph->is_candidate[node] = true;
    graph->candidates[count] = node;
    return count + 1;
}

static size_t add_tree_children(const struct digraph *graph, struct indexes arcs, size_t count)
{
    for (size_t i = 0; i < arcs.count; i++) {
        uint32_t to = graph->arcs[arcs.items[i]].to;
        if (graph->tree_arc[to] == arcs.items[i])
            count = add_candidate(graph, to, count);
    }
    return count;
}

static bool reconnects(const struct digraph *graph, const struct arc *arc)
{
    for (size_t i = 0; i < COUNT_OF(arc->labels); i++)
        if (arc->labels[i] != NO_INDEX && graph->label_removed[arc->labels[i]])
            return false;
    return graph->is_candidate[arc->to] && !graph->node_removed[arc->to] &&
           !graph->is_candidate[arc->from] && !graph->is_candidate[arc->also] &&
           digraph_reaches(graph, arc->from) && digraph_reaches(graph, arc->also);
}

static void reconnect_from(const struct digraph *graph, uint32_t node)
{
    size_t count = 0;
    graph->is_candidate[node] = false;
    graph->reconnected[count++] = node;
    while (count) {
        struct indexes leaving = arcs_in_group(&graph->leaving, graph->reconnected[--count]);
        for (size_t i = 0; i < leaving.count; i++) {
            const struct arc *arc = &graph->arcs[leaving.items[i]];
            if (reconnects(graph, arc)) {
                graph->is_candidate[arc->to] = false;
                graph->reconnected[count++] = arc->to;
            }
        }
    }
}

/* A node whose path in the spanning tree is untouched cannot be lost, so only those below a removed
 * part of the tree are candidates. A candidate with another way in is then reconnected, and so is
 * all that it leads to.
 *
 * Take the tree arcs 0->1, 1->2, 1->3 and 0->4, and one more arc, 4->3. Removing node 1 makes 1, 2
 * and 3 candidates. The arc 4->3 reconnects 3, so 1 and 2 are lost. */
struct indexes digraph_lost(const struct digraph *graph, struct indexes nodes,
                            struct indexes labels)
{
    mark(graph->node_removed, nodes, true);
    mark(graph->label_removed, labels, true);
    size_t count = 0;
    for (size_t i = 0; i < nodes.count; i++)
        count = add_candidate(graph, nodes.items[i], count);
    for (size_t i = 0; i < labels.count; i++)
        count = add_tree_children(graph, arcs_in_group(&graph->labelled, labels.items[i]), count);
    for (size_t i = 0; i < count; i++)
        count =
            add_tree_children(graph, arcs_in_group(&graph->leaving, graph->candidates[i]), count);

    for (size_t i = 0; i < count; i++) {
        uint32_t node = graph->candidates[i];
        struct indexes entering = arcs_in_group(&graph->entering, node);
        for (size_t j = 0; j < entering.count && graph->is_candidate[node]; j++)
            if (reconnects(graph, &graph->arcs[entering.items[j]]))
                reconnect_from(graph, node);
    }

    struct indexes lost = {graph->candidates, 0};
    for (size_t i = 0; i < count; i++)
        if (graph->is_candidate[graph->candidates[i]])
            graph->candidates[lost.count++] = graph->candidates[i];
    mark(graph->is_candidate, lost, false);
    mark(graph->node_removed, nodes, false);
    mark(graph->label_removed, labels, false);
    return lost;
}
