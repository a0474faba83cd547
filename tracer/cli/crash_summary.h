/* What `run` and `report` say after a crash in an import, in place of the times. */
#ifndef IMPORTTRACE_CLI_CRASH_SUMMARY_H
#define IMPORTTRACE_CLI_CRASH_SUMMARY_H

#include "analysis/analysis.h"
#include "base/output.h"

/* False, with nothing printed, unless an import crashed the run and `doctor` can say why. */
bool crash_summary_print(struct output *out, const struct analysis *analysis, const char *path);

#endif
