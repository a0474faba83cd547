/* Comparing a stored trace, whose recorder's time can only be estimated, with a new one. */
#ifndef IMPORTTRACE_ANALYSIS_COMPARE_STORED_H
#define IMPORTTRACE_ANALYSIS_COMPARE_STORED_H

#include "analysis/compare/run_set.h"

/* If only one of the two has its recorder's time left out, takes the estimate out of the other. */
void stored_make_comparable(struct run_set *one, struct run_set *other);

#endif
