/* The findings of an analysis, with what this machine's files can add to them. */
#ifndef IMPORTTRACE_CLI_DIAGNOSIS_H
#define IMPORTTRACE_CLI_DIAGNOSIS_H

#include "analysis/doctor/findings.h"

/* `runs_path` is the TRACE operand, where its other runs are to be compared, or else NULL.
 * The caller frees the result with findings_free. */
struct findings diagnose(const struct analysis *analysis, const char *runs_path);

#endif
