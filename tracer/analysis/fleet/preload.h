/* Which modules a master should import, so that no worker loads them late. */
#ifndef IMPORTTRACE_ANALYSIS_FLEET_PRELOAD_H
#define IMPORTTRACE_ANALYSIS_FLEET_PRELOAD_H

#include "analysis/analysis.h"

struct preload_item {
    const struct module *module;
    const struct late_import *late; /* that first loaded it */
    const char *obstacle;           /* why it is left out, as a clause; NULL if it is to load */
    const char *late_entry; /* of sys.path, which it needs and the master may lack; or NULL */
};

struct preload {
    struct preload_item *items; /* in an order that ran. What they import goes without saying */
    size_t count;
    bool unchecked; /* for some, the trace has no side effects to go by */
    bool spawned;   /* some were late in a worker that is no fork, and so inherits nothing */
    struct arena arena;
};

struct preload preload_build(const struct analysis *analysis);

void preload_free(struct preload *preload);

#endif
