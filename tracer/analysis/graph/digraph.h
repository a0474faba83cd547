/* A directed graph of numbers, rooted at node 0, whose edges can be removed by label. */
#ifndef IMPORTTRACE_ANALYSIS_GRAPH_DIGRAPH_H
#define IMPORTTRACE_ANALYSIS_GRAPH_DIGRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

#define NO_INDEX UINT32_MAX

struct arc {
    uint32_t from, to;
    uint32_t labels[2]; /* removing either removes the arc; NO_INDEX where there is none */
    uint32_t also;      /* the arc also needs this node to be reached; usually 0, the root */
};

struct indexes {
    const uint32_t *items;
    size_t count;
};

/* Arc numbers, grouped by a node or a label. */
struct arc_groups {
    uint32_t *starts, *arcs;
};

struct digraph {
    size_t node_count, label_count;
    const struct arc *arcs;
    size_t arc_count;
    struct arc_groups leaving, entering, labelled; /* an arc leaves `also` as well */
    uint32_t *tree_arc; /* that reaches each node on a shortest path; NO_INDEX if none does */

    /* Scratch space for digraph_lost, all false between calls. */
    bool *node_removed, *label_removed, *is_candidate;
    uint32_t *candidates, *reconnected;
    struct arena arena;
};

/* `arcs` must outlive the graph. */
void digraph_build(struct digraph *graph, size_t node_count, size_t label_count,
                   const struct arc *arcs, size_t arc_count);

void digraph_free(struct digraph *graph);

bool digraph_reaches(const struct digraph *graph, uint32_t node);

struct indexes arcs_in_group(const struct arc_groups *groups, uint32_t group);

/* The nodes that the root reaches now, but would not without these nodes and labels. The result
 * lasts until the next call. The time taken depends on the part affected, not on the graph. */
struct indexes digraph_lost(const struct digraph *graph, struct indexes nodes,
                            struct indexes labels);

/* Minimum cuts: the labels to remove, so as to cut nodes off from the root. */

/* Each label has a price, and each node a gain if it is cut off. Flags in `cut_off` the fewest
 * nodes for which the gains exceed the prices by the most, and returns by how much. It ignores
 * `also`. */
int64_t min_cut_best(const struct digraph *graph, const int64_t *prices, const int64_t *gains,
                     bool *cut_off);

/* A flow network in which each removable label has a price of one. */
struct min_cut;

/* `removable` has a flag for each label. It is not copied, and may change between searches. */
struct min_cut *min_cut_new(const struct digraph *graph, const bool *removable);

/* Of the smallest cuts, gives the one nearest the targets, which must not include the root. The
 * result is empty if no cut has `most` labels or fewer, and it lasts until the next call. A cut
 * always cuts the targets off. It is sure to be the smallest if each label leads to the same nodes
 * wherever it is used, as an import statement does, and if no arc has an `also`. The search does
 * not try to remove an arc by cutting off its `also`. */
struct indexes min_cut_find(struct min_cut *network, struct indexes targets, size_t most);

/* How many steps all its searches have taken. */
size_t min_cut_work(const struct min_cut *network);

void min_cut_free(struct min_cut *network);

#endif
