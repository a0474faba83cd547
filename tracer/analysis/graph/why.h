/* Why a module loads, and what it takes to stop that. */
#ifndef IMPORTTRACE_ANALYSIS_GRAPH_WHY_H
#define IMPORTTRACE_ANALYSIS_GRAPH_WHY_H

#include "analysis/answers/lines.h"
#include "analysis/answers/overview.h"
#include "analysis/graph/savings.h"
#include "analysis/uses/uses.h"

enum {
    WHY_MOST_STATEMENTS = 500
};

/* Searches inside a package that Python 2's level -1 made in vain. */
struct relative_misses {
    size_t count;
    int64_t time_ns;
};

struct why_answer {
    struct overview overview;
    const struct module *module;
    bool ran, loaded;       /* see module_ran and module_is_loaded */
    struct edge *importers; /* as why_importers gives them */
    size_t importer_count;
    size_t outside_count;        /* the rest are its own submodules */
    const struct span **finders; /* the calls of the search that module->span made */
    size_t finder_count;
    const struct span **implicit; /* its own imports at level -1 in a package, in order */
    size_t implicit_count;
    struct relative_misses misses, process_misses; /* of those, and of its whole process */
    struct cost with_submodules;                   /* what it and they retain together */

    /* The smallest set of statements that drops the module: of the user's own, of those where the
     * user's code imports a library, and of any. Each is there only if it is smaller, or takes less
     * with it, than those before. There are none for a module that was preloaded or not found. */
    struct savings cuts;

    struct lines_answer lines;
    struct arena arena;
};

/* `reader` is asked about the statements of the cuts, unless it is NULL. */
struct why_answer why_answer(const struct analysis *analysis, const struct module *module,
                             source_reader *reader);

void why_answer_free(struct why_answer *answer);

/* The edges into a module, one for each statement or, where there is none, for each importing
 * module. The user's own come first, and those from inside last. The caller frees the array. */
struct edge *why_importers(const struct graph *graph, const struct module *module, size_t *count);

/* Whether the edge comes from the module's own submodules, which cannot be why it loads. */
bool why_is_inside(const struct edge *edge);

#endif
