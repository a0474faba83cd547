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

/* Depth first, from the root. NULL after the last. */
const struct frame *frame_next(const struct frame *frame);

void flame_free(struct flame *flame);

#endif
