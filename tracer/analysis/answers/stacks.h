/* The answer of `report --format folded`: all the time, in stacks of named frames. */
#ifndef IMPORTTRACE_ANALYSIS_ANSWERS_STACKS_H
#define IMPORTTRACE_ANALYSIS_ANSWERS_STACKS_H

#include "analysis/analysis.h"

struct stack_frame {
    const char *name; /* a module, a statement, a callee, or something like "[gc]" */
    unsigned depth;   /* 0 for the outermost */
    int64_t self_ns;
};

struct stacks_answer {
    const struct analysis *analysis;
    struct stack_frame *frames; /* each comes before those inside it */
    size_t count;
    struct arena arena;
};

struct stacks_answer stacks_answer(const struct analysis *analysis);

void stacks_answer_free(struct stacks_answer *answer);

#endif
