/* Whether a run failed because an import did. Its diagnosis then matters more than its times. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_CRASH_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_CRASH_H

#include "analysis/evidence/evidence.h"

/* False where only a child died of an import, and the program went on to end well. */
bool crashed_in_import(const struct evidence *evidence);

#endif
