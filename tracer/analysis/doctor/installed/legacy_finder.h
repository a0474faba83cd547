/* Finders and loaders that have only the methods of PEP 302. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_LEGACY_FINDER_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_LEGACY_FINDER_H

#include "analysis/doctor/import_error.h"

/* Whether Python passed over this `finder` for want of find_spec. */
bool is_skipped_finder(const struct span *finder);

/* Tells the findings on such finders about a search that failed without them. */
void blame_skipped_finders(struct doctor *doctor, const struct import_error *error,
                           const struct span *search, enum severity severity);

#endif
