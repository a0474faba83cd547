/* The trees that flame graphs draw. Equal paths of all threads and processes are merged. */
#ifndef IMPORTTRACE_ANALYSIS_FLAME_H
#define IMPORTTRACE_ANALYSIS_FLAME_H

#include "analysis/analysis.h"

struct frame {
    const char *name;
    const struct module *module; /* NULL for the root, a .pth file, collections and lock waits */
    enum phase phase;            /* of a frame with no module */
    enum module_state state;     /* the highest that the module reached on this path */
    unsigned depth;
    int64_t self_ns, time_ns, memory_kb; /* the last two with all that is below */

    struct frame *parent;
    struct frame *first_child, *next_sibling; /* the longest comes first */
};

struct flame {
    struct frame **frames; /* the root first, and each parent before its children */
    size_t count;
    struct lookup by_path;
    struct arena arena;
};

/* Each module under the one that imported it first. The root is the profile's total. */
struct flame flame_of_nesting(const struct analysis *analysis);

/* Each module under the one that retains it. Collections and lock waits belong to none. */
struct flame flame_of_retention(const struct analysis *analysis);

/* Puts the child with the most memory first, in place of the longest. */
void flame_order_by_memory(struct flame *flame);

/* Depth first, from the root. NULL after the last. */
const struct frame *frame_next(const struct frame *frame);

void flame_free(struct flame *flame);

/* Modules as they nested in time: each under whichever imported it first. */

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
