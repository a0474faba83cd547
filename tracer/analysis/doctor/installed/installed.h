/* What the diagnoses of what is installed offer each other, and the rest. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_INSTALLED_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_INSTALLED_H

#include "analysis/doctor/diagnosis.h"

/* The finding on the file that ran under this top-level name and hides another, or NULL. */
struct finding *shadow_of(struct doctor *doctor, const struct span *span, const char *name);

/* Whether Python passed over this `finder` for want of find_spec. */
bool is_skipped_finder(const struct span *finder);

/* Tells the findings on such finders about a search that failed without them. */
void blame_skipped_finders(struct doctor *doctor, const struct import_error *error,
                           const struct span *search, enum severity severity);

/* Gives the finding on a module that was not found its fix. */
void suggest_for_missing_module(struct doctor *doctor, struct finding *finding,
                                const struct import_error *error, const char *name);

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

/* Sets the fix and returns true, or leaves it to the next. */
bool by_folder_nearby(struct doctor *doctor, const struct missing_module *missing);

/* Modules whose absence has a well-known cause. */
enum name_change {
    NAME_RENAMED,   /* in Python 3: `instead` is the new name */
    NAME_REMOVED,   /* in 3.`minor`: `instead` is advice */
    NAME_ADDED,     /* the same */
    NAME_OF_PROJECT /* `instead` is the project that provides it */
};

struct known_name {
    const char *name;
    const char *instead;
    enum name_change change;
    int minor;
};

/* NULL if nothing is known. */
const struct known_name *known_name(const char *module);

/* The module of a well-known project, or NULL. */
const char *module_of_project(const char *project);

/* Whether it is one of the names that moved from collections to collections.abc. */
bool is_collection_class(const char *name);

#endif
