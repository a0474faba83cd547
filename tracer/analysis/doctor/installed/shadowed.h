/* A file that is found before the standard or installed module of the same name. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_SHADOWED_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_SHADOWED_H

#include "analysis/doctor/doctor.h"

/* The finding on the file that ran under this top-level name and hides another, or NULL. */
struct finding *shadow_of(struct doctor *doctor, const struct span *span, const char *name);

#endif
