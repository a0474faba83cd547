/* What to do about a module that was not found. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_REMEDIES_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_REMEDIES_H

#include "analysis/doctor/fault.h"
#include "analysis/doctor/places.h"

struct absence {
    struct finding *finding;
    const struct fault *fault;
    const struct span *span;
    const char *parent, *tail; /* of the name that was not found */
    const char *rest;          /* what the import names below it, with its dot; or "" */
    const struct search_path *searched;
};

/* Adds the edit, or for -m the command, that asks for `name`. */
void import_instead(struct doctor *doctor, const struct absence *absence, const char *name);

/* Each sets the fix and returns true, or leaves it to the next. */
bool by_folder_nearby(struct doctor *doctor, const struct absence *absence);
bool by_other_environment(struct doctor *doctor, const struct absence *absence);

#endif
