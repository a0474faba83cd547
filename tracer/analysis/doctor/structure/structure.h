/* What the diagnoses of a program's structure offer each other, and the rest. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_STRUCTURE_STRUCTURE_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_STRUCTURE_STRUCTURE_H

#include "analysis/doctor/diagnosis.h"

/* Gives a cycle its fix. `start` has not bound `name` yet; it is NULL for __main__. */
void suggest_for_cycle(struct doctor *doctor, struct finding *finding,
                       const struct import_error *error, const struct span *start,
                       const char *name);

/* For an error that is otherwise a missing module or name. Says whether it reported it. */
bool explain_implicit_relative(struct doctor *doctor, const struct import_error *error);

#endif
