/* What leaves a run's figures standing, but keeps it from proving that a module does not load. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_DOUBT_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_DOUBT_H

#include "analysis/evidence/ending.h"

/* A clause, or NULL. It leaves out crashes and failing statuses, which have alerts. */
const char *doubt_find(struct arena *arena, const struct process_ending *ending);

#endif
