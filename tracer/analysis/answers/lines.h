/* What `report` says of all modules' top-level statements, and `why` of one module's. */
#ifndef IMPORTTRACE_ANALYSIS_ANSWERS_LINES_H
#define IMPORTTRACE_ANALYSIS_ANSWERS_LINES_H

#include "analysis/analysis.h"

struct line_row {
    const struct body_line *line;
    const char *place;       /* "app/cli.py:12" */
    const char *main_callee; /* that took over half of its time, or NULL */
    int64_t from_here_ns;    /* its time and that of all the rows after it */
};

/* The part of a module's body that is in no line. */
struct unsplit_row {
    const struct module *module;
    int64_t time_ns;
};

struct lines_answer {
    bool recorded;
    struct line_row *lines; /* the slowest first */
    size_t line_count;
    const struct callee **callees; /* the same */
    size_t callee_count;
    struct unsplit_row *unsplit;
    size_t unsplit_count;
    const char *hint; /* see bodies_hint */
};

/* Of one module, or of all for NULL. It lives in the arena. */
struct lines_answer lines_answer(struct arena *arena, const struct analysis *analysis,
                                 const struct module *module);

#endif
