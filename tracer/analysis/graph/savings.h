/* What a change would really save: the cost of the modules that nothing else would load. */
#ifndef IMPORTTRACE_ANALYSIS_GRAPH_SAVINGS_H
#define IMPORTTRACE_ANALYSIS_GRAPH_SAVINGS_H

#include "analysis/deferral/verdict.h"

struct saving {
    const struct statement **statements; /* several if they pay only together */
    uint32_t *labels;                    /* their indexes, which label the arcs of the graph */
    size_t statement_count;
    struct cost saved;     /* its time is the whole gain: see deferral/gain.h */
    int64_t cumulative_ns; /* what -X importtime would charge to the statements */
    int64_t apart_ns;      /* for a group in the ranking: the sum of what each saves alone */
    bool own;              /* all of them are in the user's code */
    bool in_function;      /* one already is: it ran because its function was called */

    /* Only after saving_describe. */
    const struct module **modules; /* that would no longer load, costliest first */
    size_t module_count;
    int64_t self_ns;             /* the part of the gain that is their self time */
    const struct span **effects; /* side effects that would move with them */
    size_t effect_count;
    struct judgement judgement;
};

/* The user's own come first, then the rest, each by time saved. Statements that save nothing are
 * there only if they are the user's own and look costly. */
struct savings {
    struct saving *items;
    size_t count;
    struct arena arena;
};

/* It is worked out once and kept with the analysis. Each caller gets a copy to describe and free.
 */
struct savings savings_rank(const struct analysis *analysis);

/* The first few of the ranking that are worth acting on and do not repeat one another, described.
 */
struct savings savings_suggest(const struct analysis *analysis);

/* One item, described: the saving without these statements, modules and their submodules. */
struct savings savings_without(const struct analysis *analysis, const struct module *const *modules,
                               size_t module_count, const struct statement *const *statements,
                               size_t statement_count);

/* Fills in the modules and effects of an item of `savings`. */
void saving_describe(const struct analysis *analysis, struct savings *savings,
                     struct saving *saving);

/* The target of statement number `index` of a described saving, if it would still load and no
 * earlier statement names it. Otherwise NULL. */
const struct module *saving_leaves_loaded(const struct analysis *analysis,
                                          const struct saving *saving, size_t index);

/* The saving without the statements of these indexes. It lives in the arena of `savings`. */
struct saving saving_of_labels(const struct analysis *analysis, struct savings *savings,
                               struct indexes labels);

/* The same, described, where the nodes that go are known already. */
struct saving saving_of_loss(const struct analysis *analysis, struct savings *savings,
                             struct indexes labels, struct indexes lost);

/* Appends the groups to a ranking. `alone_ns` has what each statement saves by itself. */
void savings_add_groups(const struct analysis *analysis, struct savings *savings,
                        const int64_t *alone_ns);

/* By its form alone: it is not C's, already lazy, or a directive to the compiler. */
bool statement_can_be_deferred(const struct statement *statement);

/* Which statements a cut may be made of. */
enum scope {
    SCOPE_OWN,
    SCOPE_OWN_OF_LIBRARY, /* the user's own that import someone else's module */
    SCOPE_LIBRARY,
    SCOPE_ANY
};

bool scope_has(const struct profile *profile, enum scope scope, const struct statement *statement);

void savings_free(struct savings *savings);

#endif
