/* What a trace dropped, estimated or could not see. */
#ifndef IMPORTTRACE_ANALYSIS_CAVEATS_H
#define IMPORTTRACE_ANALYSIS_CAVEATS_H

#include "analysis/analysis.h"

/* Adds a note for each. */
void caveats_add(struct analysis *analysis);

#endif
