/* What could not be examined, and trouble that no finding accounts for. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_NOTES_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_NOTES_H

#include "analysis/doctor/doctor.h"

/* Call it after the diagnoses. */
void note_limits(struct doctor *doctor);

#endif
