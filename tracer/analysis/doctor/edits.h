/* Asks for changes to source. Python's own parser makes them later, or says why it cannot. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_EDITS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_EDITS_H

#include "analysis/doctor/doctor.h"

/* At `change.file` as the trace names it. A finding's changes are made together or not at all. */
void suggest_change(struct doctor *doctor, struct finding *finding, struct source_change change);

/* The rest change an import, unless it is a call and no statement. */
void suggest_at(struct doctor *doctor, struct finding *finding, const struct span *import,
                struct source_change change);

/* Has the statement take the same things from `module`. */
void suggest_import(struct doctor *doctor, struct finding *finding, const struct span *import,
                    const char *module);

/* `module`, relative if the import is and the same dots reach it. */
const char *spelled_like(struct doctor *doctor, const struct span *import, const char *module);

/* The fix for an import whose dotted name goes on to an attribute of `module`. */
void suggest_attribute(struct doctor *doctor, struct finding *finding, const struct span *import,
                       const char *module);

#endif
