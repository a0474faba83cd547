/* `import sibling` inside a package, which only Python 2 resolved against the package. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_STRUCTURE_IMPLICIT_RELATIVE_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_STRUCTURE_IMPLICIT_RELATIVE_H

#include "analysis/doctor/import_error.h"

/* For an error that is otherwise a missing module or name. Says whether it reported it. */
bool explain_implicit_relative(struct doctor *doctor, const struct import_error *error);

#endif
