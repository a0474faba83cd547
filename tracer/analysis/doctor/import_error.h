/* An exception that made an import fail, from where it was raised to where it stopped. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_IMPORT_ERROR_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_IMPORT_ERROR_H

#include "analysis/doctor/doctor.h"

enum outcome {
    OUTCOME_FATAL,
    OUTCOME_REPORTED, /* it reached a runner: see runner_of */
    OUTCOME_UNKNOWN,  /* it left the statement; it may have ended a thread, or gone to a caller */
    OUTCOME_CAUGHT
};

struct import_error {
    const struct span *root; /* the innermost `import` or `module` that failed; a `finder` for -m */
    const struct span *import; /* the root, or what ran it; NULL for -m and direct runs */
    const struct span *raised; /* the root, if that is a module */
    const struct span *broken; /* the outermost module that failed with it, or NULL */
    const struct span *top;    /* the outermost span that failed with it */
    const char *name;          /* of the module that the root asked for or ran */
    const char *type;          /* the exception's type, or NULL if it was not recorded */
    const char *message;       /* or NULL */
    const char *missing;       /* the name that a from-import did not get, or NULL */
    enum outcome outcome;
    int exit_status; /* with which the process ended just after it was caught; or 0 */

    /* If it was caught and led to a later error, `outcome` is that error's. */
    const char *later_exception;        /* the later exception, or NULL */
    const struct span *failed_fallback; /* the fallback's `import`, if that is what raised it */
};

bool error_is(const struct import_error *error, const char *type);

/* Its message, which for most types is recorded only if it ended the program; or NULL. */
const char *error_message(const struct import_error *error);

/* Whether it was caught, and the next statement got a module whose name ends as `name` does. */
bool error_has_fallback(const struct import_error *error, const char *name);

/* What it deserves if it is a definite mistake. */
enum severity error_severity(const struct import_error *error);

/* Starts a finding with the chain of statements as its evidence. */
struct finding *error_report(struct doctor *doctor, const struct import_error *error,
                             enum finding_kind kind, const char *module);

/* Adds an exception that ended the process outside any import. */
void add_uncaught(struct doctor *doctor, struct finding *finding, const struct process *process);

/* "ImportError: ...", on one line. Either may be NULL. */
const char *exception_words(struct doctor *doctor, const char *error, const char *message);

/* Starts a not-found finding, which is benign if the code that asked coped. */
struct finding *error_report_missing(struct doctor *doctor, const struct import_error *error,
                                     enum finding_kind kind, const char *module);

/* Adds the error to the finding on its cause, which becomes at least as serious. */
void error_blame(struct doctor *doctor, const struct import_error *error, struct finding *finding);

/* The worst of each site, in order of appearance. */
struct import_error *errors_find(struct doctor *doctor, size_t *count);

/* Folds each error into the caught one that led to it. Returns how many are left. */
size_t errors_join_consequences(struct doctor *doctor, struct import_error *errors, size_t count);

/* Whether a healthy program may catch this error, which broke a module. */
bool error_is_expected(struct doctor *doctor, const struct import_error *error, bool lacks_module);

/* Marks the finding as a swallowed error, if the error broke a module and was then caught. */
void mark_if_swallowed(struct doctor *doctor, struct finding *finding,
                       const struct import_error *error, bool lacks_module);

#endif
