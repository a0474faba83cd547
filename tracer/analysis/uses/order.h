/* An import cycle often works only when it is entered at one place. A deferral can move that. */
#ifndef IMPORTTRACE_ANALYSIS_USES_ORDER_H
#define IMPORTTRACE_ANALYSIS_USES_ORDER_H

#include "analysis/analysis.h"

struct reordering {
    const struct edge *edge;       /* would need a name from a module that has not come as far */
    const struct statement *cause; /* deferred; NULL if there is no such edge */
};

/* The first that deferring these statements, a flag for each, would bring about. */
struct reordering order_broken(const struct analysis *analysis, const bool *deferred);

#endif
