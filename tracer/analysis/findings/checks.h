/* The checks, each in a file of its own. */
#ifndef IMPORTTRACE_ANALYSIS_FINDINGS_CHECKS_H
#define IMPORTTRACE_ANALYSIS_FINDINGS_CHECKS_H

#include "analysis/findings/exam.h"

void check_side_effects(struct exam *exam);

#endif
