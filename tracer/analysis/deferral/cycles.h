/* An import cycle often works only when it is entered at one place, and a deferral can move that:
 *
 *     a.py   early = 1                 b.py   from a import early
 *            from b import late               late = early
 *
 * `import a` works. If that is deferred and `import b` comes first, `a` finds `b` half run. */
#ifndef IMPORTTRACE_ANALYSIS_DEFERRAL_CYCLES_H
#define IMPORTTRACE_ANALYSIS_DEFERRAL_CYCLES_H

#include "analysis/deferral/deferral.h"

struct broken_cycle {
    struct edge edge;              /* would need a name from a module that has not come as far */
    const struct statement *cause; /* deferred; NULL if no cycle breaks */
};

/* The first that breaks if these statements, by index, are deferred and these vertices are gone. */
struct broken_cycle cycle_broken(struct deferral *deferral, struct indexes statements,
                                 const bool *gone);

#endif
