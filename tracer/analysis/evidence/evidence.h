/* The one account of what the traces can support. Commands, JSON and the page only read it. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_EVIDENCE_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_EVIDENCE_H

#include "analysis/evidence/alerts.h"
#include "analysis/failures.h"
#include "base/notes.h"

struct conditions {
    bool cold_bytecode; /* compiling took over a quarter of the time */
    bool busy;          /* other work on the machine held the imports up */
    size_t runs;        /* of which this is one */
};

struct evidence {
    const struct process_ending *endings; /* one for each of the profile's processes */
    size_t process_count;
    bool unwatched[UNWATCHED_COUNT]; /* in any of them */
    struct alerts alerts;            /* of a repeated command, those of every run */
    const struct failure *failures;  /* by kind, then the user's own first */
    size_t failure_count;
    struct conditions conditions;
    const char *why_incomplete; /* see alerts_why_incomplete */
    bool troubled; /* it has an alert, or a failed import that is not known to be harmless */
    struct arena arena;
};

void evidence_build(struct evidence *evidence, const struct profile *profile);

/* Makes it the account of a repeated command, whose runs had these alerts between them. */
void evidence_stand_for(struct evidence *evidence, const struct alerts *alerts, size_t runs);

/* Of a process that the profile covers. */
const struct process_ending *evidence_of(const struct evidence *evidence,
                                         const struct process *process);

/* Adds a note for each lesser thing that the trace dropped, estimated or could not see. */
void caveats_add(struct notes *notes, const struct evidence *evidence,
                 const struct profile *profile);

void evidence_free(struct evidence *evidence);

#endif
