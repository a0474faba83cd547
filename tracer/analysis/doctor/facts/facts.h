/* What is known about the name in a failure, whichever diagnosis explains it. The diagnoses ask the
 * same functions, so a fix and the facts beside it agree. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_FACTS_FACTS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_FACTS_FACTS_H

#include "analysis/doctor/diagnosis.h"

/* Gives each finding on a failure its facts. Call it after the diagnoses. */
void facts_add(struct doctor *doctor);

/* How a folder came to be on sys.path, such as "through PYTHONPATH". NULL for Python's own folders,
 * and if the trace does not show it. */
const char *path_entry_source(struct doctor *doctor, const struct span *span, const char *folder);

/* A Python that did not run, and has a module that this one lacks. */
struct other_python {
    const char *executable; /* NULL if only its site-packages was found */
    const char *words;      /* "the virtual environment .venv" */
    const char *file;       /* the module's; NULL if no other Python has it */
};

struct other_python other_python_with(struct doctor *doctor, const struct span *span,
                                      const char *name);

/* Where a package has something of a given name. Both are NULL if it has none. */
struct home {
    const char *module, *file;
    bool is_only; /* no other module defines the name */
};

/* The first module in `package` that defines `name`, or the outermost package that exports that. */
struct home home_of_name(struct doctor *doctor, const struct span *span, const char *package,
                         const char *name);

/* Whether an import that looked in `package` surely meant it: nothing else has the name, and a
 * package exports it or it is in that very package. Any other is only a namesake. */
bool home_is_meant(struct doctor *doctor, struct home home, const char *package);

/* A module in another folder of its top-level package, whose name ends as `name` does. */
struct home home_of_module(struct doctor *doctor, const struct span *span, const char *name);

/* The finished import of the same file, if `module` is a second one. Something then removed the
 * first from sys.modules. */
const struct span *earlier_load(struct doctor *doctor, const struct span *module);

#endif
