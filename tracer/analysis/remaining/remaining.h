/* What start-up still costs once the deferrals are made, and what a person could do about it. */
#ifndef IMPORTTRACE_ANALYSIS_REMAINING_REMAINING_H
#define IMPORTTRACE_ANALYSIS_REMAINING_REMAINING_H

#include "analysis/remaining/parts.h"

/* The result lives in the arena. */
struct remaining remaining_find(const struct remaining_input *input, struct arena *arena);

#endif
