/* Looks for a missing module around the program, where sys.path does not reach. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_NEARBY_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_NEARBY_H

#include "analysis/doctor/import_error.h"
#include "analysis/doctor/module_files.h"

struct missing_module {
    struct finding *finding;
    const struct import_error *error;
    const struct span *span;
    const char *parent, *tail; /* of the name that was not found */
    const char *rest;          /* what the import names below it, with its dot; or "" */
    const struct search_path *searched;
};

/* Adds the edit, or for -m the command, that asks for `name`. */
void import_instead(struct doctor *doctor, const struct missing_module *missing, const char *name);

/* Each sets the fix and returns true, or leaves it to the next. */
bool by_folder_nearby(struct doctor *doctor, const struct missing_module *missing);
bool by_other_environment(struct doctor *doctor, const struct missing_module *missing);

#endif
