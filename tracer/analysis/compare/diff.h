/* What changed between two run sets: the set of modules first, then the times. */
#ifndef IMPORTTRACE_ANALYSIS_COMPARE_DIFF_H
#define IMPORTTRACE_ANALYSIS_COMPARE_DIFF_H

#include "analysis/compare/run_set.h"

/* Slower and faster are for a notable change, and for a module that took part in its package's.
 * Both need enough runs to tell them from noise. */
enum trend {
    TREND_SAME,
    TREND_SLOWER,
    TREND_FASTER,
    TREND_ADDED,
    TREND_REMOVED
};

extern const char *const trend_names[];

/* The self time of a module or a package. It is zero on a side that lacks it. */
struct change {
    const char *name;
    struct spread old, new;
    int64_t change_ns; /* between the medians */
    enum shift verdict;
    enum trend trend;
    int64_t noise_ns; /* of both sides together */
    double share;     /* of the old median, or 0 if that is 0 */
    bool notable;     /* large enough to show, and not known to be noise */
};

/* The largest change first, whichever its direction. */
struct changes {
    struct change *items;
    size_t count;
};

/* The modules that load on one side, in any run, and are never present on the other. */
struct one_sided {
    const struct measured **modules; /* in the order they loaded */
    size_t count;
    struct change *changes; /* one for each of them */
    int64_t self_ns;
    struct causes causes;
};

/* One process of a role against one of the same role. A side may have none. */
struct role_change {
    const char *name;
    struct per_process old, new; /* of their import time; the counts are for one run */
    struct change total;
    struct changes modules; /* self time where it loaded, or zero on a side where none did */
};

/* A top-level statement. The change is named for its place: the new one, if it has one. */
struct line_change {
    struct change change; /* first, so that these sort as changes do */
    const struct measured_body *body;
    int64_t old_line, new_line;  /* 0 on a side that lacks it */
    const char *source, *callee; /* either may be NULL */
};

struct diff {
    const struct run_set *old, *new; /* `typical` is each side's analysis */
    struct alerts alerts;            /* of both */
    bool comparable; /* both are complete, and ended alike. If not, no change has a verdict */
    bool alike; /* each role has as many processes on both sides. If not, no sum has a verdict */
    struct role_change roles[PROCESS_ROLE_COUNT]; /* those that either side has */
    size_t role_count;
    bool many_processes;
    struct change total;
    struct one_sided added, removed;
    struct changes modules;    /* that load on both sides */
    struct changes packages;   /* that load on either */
    struct line_change *lines; /* these three only if both sides have lines; the largest first */
    size_t line_count;
    struct changes callees;
    struct notes notes;
    struct arena arena;
};

/* The run sets must outlive the result. */
void diff_build(struct diff *diff, const struct run_set *old, const struct run_set *new);

/* Whether it is large enough to show, and not known to be noise. */
bool change_is_notable(const struct diff *diff, const struct change *change);

void diff_free(struct diff *diff);

/* Parts of diff_build. */
struct change change_of(const struct diff *diff, const char *name, struct spread old,
                        struct spread new);
int changes_by_size(const void *left, const void *right);
void diff_bodies(struct diff *diff);

#endif
