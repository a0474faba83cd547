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
    struct arc_groups leaving, entering, labelled;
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

struct indexes arcs_in_group(const struct arc_groups *groups, uint32_t group);

/* The nodes that the root reaches now, but would not without these nodes and labels. The result
 * lasts until the next call. The time taken depends on the part affected, not on the graph. */
struct indexes digraph_lost(const struct digraph *graph, struct indexes nodes,
                            struct indexes labels);

#endif
