/* Names the processes whose figures a profile has. */
#ifndef IMPORTTRACE_ANALYSIS_FLEET_WHOSE_H
#define IMPORTTRACE_ANALYSIS_FLEET_WHOSE_H

#include "analysis/fleet/fleet.h"

/* "master 70 plus worker 72 (the median of 3)". NULL if the trace has only one process. */
const char *whose_figures(struct arena *arena, const struct fleet *fleet,
                          const struct profile *profile);

#endif
