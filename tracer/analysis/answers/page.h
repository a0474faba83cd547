/* All that the page shows: the answers of the commands, and what its graphs and panels draw. */
#ifndef IMPORTTRACE_ANALYSIS_ANSWERS_PAGE_H
#define IMPORTTRACE_ANALYSIS_ANSWERS_PAGE_H

#include "analysis/answers/doctor.h"
#include "analysis/answers/report.h"
#include "analysis/answers/savings.h"
#include "analysis/compare/diff.h"
#include "analysis/flame.h"

enum importer_place {
    IMPORTER_OTHER,
    IMPORTER_OWN,    /* a statement in the user's code */
    IMPORTER_INSIDE, /* one of the module's own submodules */
    IMPORTER_PLACE_COUNT
};

struct importer_row {
    struct edge edge;
    enum importer_place place;
};

struct importers {
    struct importer_row *rows; /* in the order that `why` gives */
    size_t count;
};

struct span_list {
    const struct span **items;
    size_t count;
};

/* One run of a module. */
struct load_row {
    const struct span *span;
    struct span_list search, resolutions, effects;
    bool is_whole; /* the module's figures are those of this load, so the rest is left at 0 */
    int64_t self_ns, memory_kb;
    struct phases phases;
};

struct span_row {
    uint8_t phase;           /* an enum phase */
    bool failed;             /* see span_failed */
    bool late;               /* it is one of the late imports */
    bool imports, runs_code; /* the step of a chain that ends here has an `import`; a `module` */
};

struct page_answer {
    struct report_answer report; /* with only the slowest lines and callees */
    struct savings_answer savings;
    struct doctor_answer doctor;
    const struct diff *diff; /* or NULL */

    struct flame nesting, retention; /* with their frames in depth-first order */
    struct flame old_nesting;        /* only with a diff */
    const struct package **packages; /* by total time, which decides their colours */
    size_t package_count;
    struct importers *importers; /* by module index */
    struct load_row *loads;
    size_t load_count;
    struct span_row *spans;   /* by span index */
    int64_t shortest_span_ns; /* the timeline has a shorter one only if something refers to it */
    struct arena arena;
};

/* With a `diff`, `analysis` is its new side's typical run. The arguments must outlive the result.
 */
struct page_answer page_answer(const struct analysis *analysis, const struct findings *findings,
                               const struct diff *diff, plan_editor *editor);

void page_answer_free(struct page_answer *answer);

#endif
