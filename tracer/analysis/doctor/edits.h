/* New text for an import statement. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_EDITS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_EDITS_H

#include "analysis/doctor/doctor.h"

/* These add an edit, unless the import is a call and no statement. Call them after setting `fix`.
 * suggest_import has the statement take the same things from `module`. */
void suggest_statement(struct doctor *doctor, struct finding *finding, const struct span *import,
                       const char *statement);
void suggest_import(struct doctor *doctor, struct finding *finding, const struct span *import,
                    const char *module);

/* `module`, relative if the import is and the same dots reach it. */
const char *spelled_like(struct doctor *doctor, const struct span *import, const char *module);

/* Has a from-import take `right` where it took `wrong`. */
void suggest_name(struct doctor *doctor, struct finding *finding, const struct span *import,
                  const char *wrong, const char *right);

/* The fix for an import whose dotted name goes on to an attribute of `module`. */
void suggest_attribute(struct doctor *doctor, struct finding *finding, const struct span *import,
                       const char *module);

#endif
