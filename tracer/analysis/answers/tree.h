/* The answer of `report --format tree`: modules as they nested in time. */
#ifndef IMPORTTRACE_ANALYSIS_ANSWERS_TREE_H
#define IMPORTTRACE_ANALYSIS_ANSWERS_TREE_H

#include "analysis/answers/overview.h"

struct tree_row {
    const struct span *span; /* a `module` or `startup` */
    unsigned depth;          /* 0 for the outermost */
    enum module_state state;
    int64_t self_ns;
    const struct cost *retained; /* NULL unless it is the module's first run */
};

struct tree_track {
    const struct track *track;
    struct tree_row *rows; /* at least one; each comes before those inside it */
    size_t count;
};

struct tree_answer {
    struct overview overview;
    struct tree_track *tracks;
    size_t track_count;
    double least_ns;
    size_t hidden; /* modules that took less than that */
    struct arena arena;
};

/* For a NULL `min_ms`, a module needs 1% of the total. */
struct tree_answer tree_answer(const struct analysis *analysis, const double *min_ms);

void tree_answer_free(struct tree_answer *answer);

#endif
