/* The answer of `report`, and of the summaries of `run` and `attach`. Every list is whole and in
 * its final order. A format may show fewer rows. */
#ifndef IMPORTTRACE_ANALYSIS_ANSWERS_REPORT_H
#define IMPORTTRACE_ANALYSIS_ANSWERS_REPORT_H

#include "analysis/activity.h"
#include "analysis/answers/lines.h"
#include "analysis/answers/overview.h"
#include "analysis/deferral/never_used.h"
#include "analysis/graph/savings.h"
#include "analysis/ranking.h"

/* The parts that take time to work out. One that is not asked for stays empty. */
enum report_part {
    REPORT_ADVICE = 1,  /* suggestions and never_used */
    REPORT_DETAILS = 2, /* threads, marks, and the process of a trace that has only one */
    REPORT_WHOLE = REPORT_ADVICE | REPORT_DETAILS
};

struct phase_row {
    enum phase phase;
    int64_t time_ns, from_here_ns; /* the latter with all the rows after it */
    double share, from_here_share; /* the two, as parts of the total */
};

struct package_row {
    const struct package *package;
    struct measures measures;
    struct package_row *parts; /* of a namespace package */
    size_t part_count;
    bool one_owner; /* it has no parts, or they are all the user's own */
};

struct module_row {
    const struct module *module;
    struct measures measures;
    struct per_process per_process;
    bool mostly_compiled;
};

/* Processes and threads are in order of starting. A short list keeps those of the lowest `rank`,
 * which is 0 for the costliest. */
struct process_row {
    const struct process *process;
    const char *role;
    struct import_totals totals;
    size_t rank;
};

struct thread_row {
    struct thread thread;
    size_t rank;
};

struct role_row {
    const char *name;
    struct per_process total, late;
};

struct report_answer {
    struct overview overview;
    enum measure order; /* of packages and modules */
    const char *whose;  /* see whose_figures */

    struct phase_row phases[PHASE_COUNT]; /* that took any time, the longest first */
    size_t phase_count;
    struct package_row *packages;
    size_t package_count;
    bool has_submodules;        /* else the packages only repeat the modules */
    struct module_row *modules; /* those that ran, and after them the others that were asked for */
    size_t module_count, other_module_count;
    struct lines_answer lines;

    struct process_row *processes;
    size_t process_count;
    struct thread_row *threads;
    size_t thread_count;
    struct role_row roles[PROCESS_ROLE_COUNT]; /* that some process has */
    size_t role_count;
    const struct span **marks;
    size_t mark_count;

    const struct activity *activity;

    struct savings suggestions;
    bool unsettled;                      /* the verdict on one of those is unknown */
    const struct never_used *never_used; /* NULL unless uses were recorded */

    struct arena arena;
};

/* `parts` are flags of enum report_part. Any source that advice rests on must have been read. */
struct report_answer report_answer(const struct analysis *analysis, enum measure order,
                                   unsigned parts);

void report_answer_free(struct report_answer *answer);

#endif
