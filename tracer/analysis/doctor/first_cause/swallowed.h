/* An error that broke a module, and was then caught. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_FIRST_CAUSE_SWALLOWED_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_FIRST_CAUSE_SWALLOWED_H

#include "analysis/doctor/import_error.h"

/* Marks the finding as a swallowed error, if the error broke a module and was then caught. */
void mark_if_swallowed(struct doctor *doctor, struct finding *finding,
                       const struct import_error *error, bool lacks_module);

#endif
