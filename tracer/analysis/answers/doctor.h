/* The answer of `doctor`. */
#ifndef IMPORTTRACE_ANALYSIS_ANSWERS_DOCTOR_H
#define IMPORTTRACE_ANALYSIS_ANSWERS_DOCTOR_H

#include "analysis/answers/overview.h"
#include "analysis/cure/cure.h"

struct doctor_answer {
    struct overview overview;
    const struct findings *findings;  /* not its own to free */
    size_t count;                     /* the first so many of them were asked for */
    const struct cure_search *reruns; /* NULL unless it was given a command */
};

/* Benign findings count only with `all`. */
struct doctor_answer doctor_answer(const struct analysis *analysis, const struct findings *findings,
                                   bool all);

#endif
