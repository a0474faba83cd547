/* Names a child that left no trace or is still running, and says what to do. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_CHILD_ALERTS_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_CHILD_ALERTS_H

#include "analysis/evidence/alert.h"

/* `start` is one of the ending's `untraced`. */
struct alert alert_about_untraced(struct arena *arena, const struct process_ending *ending,
                                  const struct args *start);

alert_source alert_about_running;

#endif
