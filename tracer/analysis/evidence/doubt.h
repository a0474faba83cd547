/* What leaves a run's figures standing, but keeps it from proving that a module does not load. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_DOUBT_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_DOUBT_H

#include "analysis/evidence/evidence.h"

/* A clause, or NULL if the program is known to have gone well and all of its traces were read. */
const char *doubt_find(struct arena *arena, const struct evidence *evidence,
                       const struct trace *trace);

#endif
