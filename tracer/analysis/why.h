/* Why a module loads, and what it takes to stop that. */
#ifndef IMPORTTRACE_ANALYSIS_WHY_H
#define IMPORTTRACE_ANALYSIS_WHY_H

#include "analysis/savings.h"

enum {
    WHY_MOST_STATEMENTS = 500
};

struct answer {
    const struct analysis *analysis;
    const struct module *module;
    const struct edge **importers; /* the user's own first, and those from inside last */
    size_t importer_count;
    const struct span **finders; /* the calls of the search that module->span made */
    size_t finder_count;

    /* Up to two items. The first is the smallest set of the user's own statements that drops the
     * module, if there is one. The last is the smallest set of any statements, if that is smaller
     * or takes less with it. There are none for a module that was preloaded or not found. */
    struct savings cuts;
};

struct answer why_answer(const struct analysis *analysis, const struct module *module);

void answer_free(struct answer *answer);

/* Whether the edge comes from the module's own submodules, which cannot be why it loads. */
bool why_is_inside(const struct edge *edge);

#endif
