/* How to break a cycle. That depends on when the importer needs the name. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_STRUCTURE_CYCLE_FIXES_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_STRUCTURE_CYCLE_FIXES_H

#include "analysis/doctor/import_error.h"

/* Gives a cycle its fix. `start` has not bound `name` yet; it is NULL for __main__. */
void suggest_for_cycle(struct doctor *doctor, struct finding *finding,
                       const struct import_error *error, const struct span *start,
                       const char *name);

#endif
