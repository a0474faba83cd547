/* Follows each exception that made an import fail back to where it was raised. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_FIND_ERRORS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_FIND_ERRORS_H

#include "analysis/doctor/import_error.h"

/* The worst of each site, in order of appearance. The caller frees the array. */
struct import_error *errors_find(struct doctor *doctor, size_t *count);

#endif
