/* `python -m NAME` that finds nothing to run. runpy exits with a message, and raises nothing. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_DASH_M_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_DASH_M_H

#include "analysis/doctor/import_error.h"

/* Whether it is runpy's import of the package around the module of -m, which may be NULL. */
bool is_parent_for_dash_m(const struct span *span, const char *run_module);

/* Has no `root` if the module was found, and never has an `import`. */
struct import_error error_of_dash_m(struct doctor *doctor, const struct process *process,
                                    const char *run_module);

#endif
