/* The import graph, refined to the names that the user's statements bind. A name is the unit of an
 * edit: `from pkg import a` needs what pkg imports for `a`, and not what it imports for `b`.
 *
 * Vertex 0 is the program. The profile's modules follow, and then the candidates. */
#ifndef IMPORTTRACE_ANALYSIS_FIX_CANDIDATES_H
#define IMPORTTRACE_ANALYSIS_FIX_CANDIDATES_H

#include "analysis/analysis.h"

/* One name of a module-level import statement. Those of a statement are adjacent. */
struct candidate {
    const struct statement *statement;
    const char *imported; /* its entry in the fromlist, or NULL */
    const char *name;     /* as bound; a guess until it is surveyed */
    uint32_t vertex, holder;

    bool surveyed;          /* the editor has been asked about it */
    bool needs_table;       /* its edit takes a module __getattr__ */
    unsigned places;        /* that its edit changes, beside the statement */
    const char *left;       /* why it must stay as it is, or NULL */
    const struct args *use; /* the first that was recorded, or NULL */
    bool chosen;            /* by candidates_choose */
};

struct candidates {
    const struct analysis *analysis;
    struct candidate *items;
    size_t count, vertex_count;
    struct candidate **first_of; /* by statement; NULL for those that cannot be edited */
    int64_t *time_ns;            /* by vertex: the least that any run took */
    struct arc *needs;           /* what no edit removes. A label tells what a need is for */
    size_t need_count;

    /* After candidates_choose or candidates_settle. */
    bool *gone; /* by vertex */
    struct arc *arcs;
    size_t arc_count;
    struct digraph digraph; /* labelled with the vertex that an arc is for */
    struct arg_layouts layouts;
    struct arena arena;
};

void candidates_build(struct candidates *candidates, const struct analysis *analysis);
void candidates_free(struct candidates *candidates);

/* NULL for the program and for a candidate. */
const struct module *vertex_module(const struct candidates *candidates, uint32_t vertex);

/* Lowers the modules' times to those of another run. */
void candidates_add_times(struct candidates *candidates, const struct profile *other);

/* Leaves every name of the statement. False if they were all left already. */
bool candidates_leave(struct candidates *candidates, const struct statement *statement,
                      const char *why);

/* Leaves the statements through which the module loaded, with the same result. */
bool candidates_keep_loaded(struct candidates *candidates, const struct module *module,
                            const char *why);

/* Works out `gone` from `chosen`. */
void candidates_settle(struct candidates *candidates);

/* Takes in a run with the chosen edits. True if it needed something that was expected to go. */
bool candidates_learn(struct candidates *candidates, const struct profile *trial);

/* The cost of the modules among these vertices. */
struct cost candidates_cost(const struct candidates *candidates, struct indexes vertices);

/* The names of the modules that go, and that the candidate leads to. */
const char **candidate_unloads(struct candidates *candidates, const struct candidate *candidate,
                               size_t *count);

/* Chooses the edits that save the most time for their size, and settles. Returns how many. */
size_t candidates_choose(struct candidates *candidates);

#endif
