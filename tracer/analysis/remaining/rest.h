/* The import graph without the modules that are gone, for the files of this folder. */
#ifndef IMPORTTRACE_ANALYSIS_REMAINING_REST_H
#define IMPORTTRACE_ANALYSIS_REMAINING_REST_H

#include "analysis/remaining/parts.h"
#include "base/paths.h"

struct rest {
    const struct remaining_input *input;
    const struct profile *profile;
    const struct graph *graph;
    struct digraph digraph; /* with the nodes and labels of `graph` */
    struct digraph
        for_costs; /* the same, but no module of the user's depends on a library to load it */
    struct arena *arena;
};

/* Whether the edge is an import that the user wrote, and that still runs as it did. */
static inline bool rest_holds(const struct rest *rest, const struct edge *edge)
{
    return edge->statement && edge->statement->owner == OWNER_USER &&
           statement_is_editable(edge->statement) &&
           digraph_reaches(&rest->digraph, edge->from->index) &&
           digraph_reaches(&rest->digraph, edge->to->index);
}

static inline const char *rest_path(const struct rest *rest, const char *file)
{
    const char *root = rest->input->root, *below = root ? path_below(root, file) : NULL;
    return below ? below : file;
}

struct subcommands subcommands_find(const struct rest *rest,
                                    const struct remaining_readings *readings);

#endif
