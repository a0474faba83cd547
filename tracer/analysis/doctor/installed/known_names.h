/* Modules whose absence has a well-known cause. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_KNOWN_NAMES_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_INSTALLED_KNOWN_NAMES_H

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

#endif
