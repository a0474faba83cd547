/* Who needs whom. An edge runs from the module whose body is executing, or from the program, to
 * each module that an import there needs, whether it loaded it or found it loaded. An import
 * in another module's function needs that module as well. */
#ifndef IMPORTTRACE_ANALYSIS_GRAPH_GRAPH_H
#define IMPORTTRACE_ANALYSIS_GRAPH_GRAPH_H

#include "analysis/graph/digraph.h"
#include "analysis/profile.h"

/* One module in one interpreter. A process shares its nodes with its forks, and with no other. */
struct node {
    uint32_t index;          /* in graph.nodes; 0 is the program, and has no module */
    struct module *module;   /* merged over all nodes of that name */
    const struct span *span; /* its first `module` span, or NULL */
    struct node *next_of_module;
    struct node
        *dominator; /* of those that retain it, the one that retains fewest; NULL for the program */
    struct cost self, retained;
    int64_t freed_kb; /* of what the modules that it imported took: `self` is never below zero */
    const struct span **effects; /* while it ran */
    size_t effect_count;
};

enum edge_kind {
    EDGE_TARGET,    /* the import names it, as its module or in its fromlist */
    EDGE_PARENT,    /* the import names something inside this package */
    EDGE_DIRECT,    /* it ran with no import: exec_module, or a LazyLoader that woke */
    EDGE_REFERENCE, /* an extension holds it */
    EDGE_PRESENT    /* from the program: it was there when tracing began */
};

extern const char *const edge_kind_names[];

/* As graph_edge gives it. */
struct edge {
    struct node *from, *to;
    enum edge_kind kind;
    uint32_t index;
    const struct statement *statement; /* NULL for C code, and where the site is not known */
    const struct span *span; /* the first `import`, else the `module`; NULL for EDGE_PRESENT */
    struct node *holder; /* the module whose function made the import, if not `from`; else NULL */
};

/* What an edge's arc does not say. Packed, since a graph has about as many edges as spans. */
struct __attribute__((packed)) edge_origin {
    const struct span *span;
    uint8_t kind : 7;     /* an enum edge_kind */
    bool from_holder : 1; /* the arc leaves the holder, and its `also` is the edge's `from` */
};

struct graph {
    struct node **nodes;
    size_t node_count;
    struct node **first_node_of;         /* by module index; may be NULL */
    struct statement *const *statements; /* the profile's */
    struct arc *arcs; /* one for each edge, in order of appearance; labels are statement indexes */
    struct edge_origin *origins; /* likewise */
    size_t edge_count;
    struct digraph digraph;
    struct arena arena;
};

void graph_build(struct graph *graph, const struct profile *profile);

/* Completes a graph: fills in what its nodes, and the profile's modules and packages, retain. */
void graph_find_retained(struct graph *graph, struct profile *profile);

void graph_free(struct graph *graph);

/* The edge whose arc has this number. */
struct edge graph_edge(const struct graph *graph, size_t index);

/* The summed self cost of these nodes. A module counts once, however many processes load it. */
struct cost graph_cost(const struct graph *graph, struct indexes nodes);

struct indexes graph_nodes_of(const struct graph *graph, const struct module *module,
                              struct arena *arena);

#endif
