/* What to do about a module that was not found. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_NOT_FOUND_FIXES_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_NOT_FOUND_FIXES_H

#include "analysis/doctor/import_error.h"

/* Gives the finding on a module that was not found its fix. */
void suggest_for_missing_module(struct doctor *doctor, struct finding *finding,
                                const struct import_error *error, const char *name);

#endif
