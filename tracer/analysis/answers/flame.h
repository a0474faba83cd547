/* The answer of `report --format svg`. */
#ifndef IMPORTTRACE_ANALYSIS_ANSWERS_FLAME_H
#define IMPORTTRACE_ANALYSIS_ANSWERS_FLAME_H

#include "analysis/flame.h"
#include "analysis/ranking.h"

struct flame_answer {
    const struct analysis *analysis;
    struct flame flame;
    bool retained, by_memory;        /* neither: modules as they nested, by time */
    const struct package **packages; /* by total time */
    size_t package_count;
};

struct flame_answer flame_answer(const struct analysis *analysis, enum measure order);

void flame_answer_free(struct flame_answer *answer);

#endif
