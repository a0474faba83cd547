/* A module, or a name in one, that the program needed and did not get. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_ABSENCE_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_ABSENCE_H

#include "analysis/doctor/import_error.h"
#include "analysis/doctor/module_files.h"

enum absence_kind {
    ABSENT_MODULE,
    ABSENT_NAME, /* of a from-import, so it could have been a submodule */
    ABSENT_ATTRIBUTE
};

struct absence {
    enum absence_kind kind;
    const struct import_error *error; /* NULL for an uncaught exception outside any import */
    const struct args *exception;     /* that exception, which may have ended only a thread */
    const struct span *span;
    const char *parent, *tail, *whole;  /* `parent` is "" for a top-level module */
    const struct span *holder;          /* the `module` that ran `parent`, or NULL */
    const struct search_path *searched; /* where a module of that name would be */
    const char *asker;                  /* the file that needed it, or NULL */
};

/* Each is false for any other trouble, and for an optional import. */
bool absence_in_error(struct doctor *doctor, const struct import_error *error,
                      struct absence *absence);
bool absence_in_exception(struct doctor *doctor, const struct process *process,
                          const struct args *exception, struct absence *absence);

/* The file that would supply it if its package came from the path entry `root`, or NULL. */
const char *absence_met_in(struct doctor *doctor, const struct absence *absence, const char *root);

/* Adds `exception` to the evidence. */
void absence_add_exception(struct doctor *doctor, struct finding *finding,
                           const struct absence *absence);

/* Starts a finding with the chain and the exception as its evidence. */
struct finding *absence_report(struct doctor *doctor, const struct absence *absence,
                               enum finding_kind kind, const char *module);

#endif
