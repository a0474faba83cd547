/* What one ending or gap means for the answers, in words. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_ALERT_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_ALERT_H

#include "analysis/evidence/ending.h"

/* The most telling comes first. */
enum alert_kind {
    ALERT_DEADLOCK,   /* a wait for an import lock that never ended */
    ALERT_CRASH,      /* death by an exception or a signal */
    ALERT_UNFINISHED, /* the trace ends inside an import */
    ALERT_GAP,        /* the program went on, and the recording did not */
    ALERT_STATUS,     /* it exited with a status other than 0 */
    ALERT_KIND_COUNT
};

extern const char *const alert_kind_names[ALERT_KIND_COUNT];

/* It points into no trace, so it can outlive its run. */
struct alert {
    enum alert_kind kind;
    bool incomplete; /* the figures may lack much. A child's death leaves its parent's standing */
    int64_t pid;     /* of the first process that it is true of */
    size_t count;    /* of those processes, over all runs */
    const char *clause; /* "the program died of ImportError" */
    const char *detail; /* sentences: where it happened, or how to find out more; or NULL */
};

/* "Incomplete: the program died of ImportError." */
const char *alert_headline(struct arena *arena, const struct alert *alert);

/* The alert has no `clause` if there is nothing to say. */
typedef struct alert alert_source(struct arena *arena, const struct process_ending *ending);

/* Ends in NULL. */
extern alert_source *const alert_sources[];

#endif
