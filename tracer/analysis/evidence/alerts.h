/* The crashes and gaps that a reader must know of before any figure. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_ALERTS_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_ALERTS_H

#include "analysis/evidence/alert.h"

/* Starts as {0}. */
struct alerts {
    struct alert **items; /* those that are incomplete first, then by kind */
    size_t count;
    const char *doubt; /* the first that a process has: see doubt.h */
    struct lookup by_words;
    struct strings texts;
};

/* Adds those of some processes. Equal ones are counted, so that twenty workers make one alert. */
void alerts_find(struct alerts *alerts, const struct process_ending *endings, size_t count);

/* `doubt` may be NULL. The first one is kept. */
void alerts_add_doubt(struct alerts *alerts, const char *doubt);

/* Adds those of another run. */
void alerts_merge(struct alerts *alerts, const struct alerts *other);

/* Adds those of one side of a comparison, each with that side's name. */
void alerts_merge_named(struct alerts *alerts, const struct alerts *other, const char *name);

/* Whether both tell of the same crashes and statuses, of however many processes. */
bool alerts_agree(const struct alerts *left, const struct alerts *right);

/* Why the figures cannot be relied on, as a clause; or NULL. */
const char *alerts_gap(const struct alerts *alerts);

/* Why imports may be missing, as a clause; NULL if the run is complete. Every gap is such a reason,
 * and so is any process that failed. `check` and each `complete` in JSON go by this. */
const char *alerts_why_incomplete(const struct alerts *alerts);

void alerts_free(struct alerts *alerts);

#endif
