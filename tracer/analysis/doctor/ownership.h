/* Whose a file is, and which of the user's lines led to a failure. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_OWNERSHIP_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_OWNERSHIP_H

#include "analysis/callers.h"
#include "analysis/doctor/doctor.h"

/* Whether it is neither Python's nor a distribution's. `file` is as the trace names it, or NULL. */
bool is_own_file(struct doctor *doctor, const struct span *span, const char *file);

/* Whether it also lies in the project that was run, and so is the user's to rename. A platform's
 * file on PYTHONPATH does not. */
bool is_project_file(struct doctor *doctor, const struct span *span, const char *file);

/* The innermost of the user's lines that led to a span. Its `file` is NULL if there is none. */
struct caller own_line_before(struct doctor *doctor, const struct span *span);

/* The same for the failure that a finding is about. */
struct caller last_own_line(struct doctor *doctor, const struct finding *finding);

/* "app/cli.py:12" */
const char *line_words(struct doctor *doctor, const struct span *span, struct caller line);

/* The fix where the evidence supports none: it says so, and where to start. */
const char *fix_without_cause(struct doctor *doctor, const struct finding *finding);

#endif
