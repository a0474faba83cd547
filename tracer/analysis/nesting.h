/* Modules as they nested in time: each under whichever imported it first. */
#ifndef IMPORTTRACE_ANALYSIS_NESTING_H
#define IMPORTTRACE_ANALYSIS_NESTING_H

#include "analysis/phase.h"

/* A `module` or `startup` span, or the track itself. */
struct tree_node {
    const struct span *span; /* NULL for the track, which holds the time outside any other */
    size_t parent;           /* an index in the same array */
    unsigned depth;          /* 0 for the track */
    int64_t self_ns, gc_ns, lock_ns;
};

/* The track first, then each node before the ones inside it. The caller frees the array. */
struct tree_node *nesting_of(const struct track *track, size_t *count);

#endif
