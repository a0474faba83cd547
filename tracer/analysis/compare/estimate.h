/* The recorder's time in a trace that does not state it, as those of the first release do not. */
#ifndef IMPORTTRACE_ANALYSIS_COMPARE_ESTIMATE_H
#define IMPORTTRACE_ANALYSIS_COMPARE_ESTIMATE_H

#include "analysis/profile.h"

/* By module, or NULL if the trace states it or is a log. The caller frees the array. */
int64_t *estimate_recorder_time(const struct profile *profile);

#endif
