/* One exception, from where it was raised to where it stopped. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_FAULT_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_FAULT_H

#include "analysis/doctor/doctor.h"

enum fate {
    FATE_FATAL,
    FATE_UNKNOWN, /* it left the statement; it may have ended a thread, or gone to a caller */
    FATE_CAUGHT
};

struct fault {
    const struct span *root; /* the innermost `import` or `module` that failed; a `finder` for -m */
    const struct span
        *import; /* the root, or the import that ran it; NULL for -m and direct runs */
    const struct span *raised; /* the root, if that is a module */
    const struct span *broken; /* the outermost module that failed with it, or NULL */
    const struct span *top;    /* the outermost span that failed with it */
    const char *name;          /* of the module that the root asked for or ran */
    const char *error;         /* the exception's type, or NULL if it was not recorded */
    const char *message;       /* or NULL */
    const char *missing;       /* the name that a from-import did not get, or NULL */
    enum fate fate;
};

/* The worst of each site, in order of appearance. The caller frees the array. */
struct fault *faults_find(struct doctor *doctor, size_t *count);

/* The last `import` or `module` directly inside `span` that failed, or NULL. */
const struct span *last_failure_in(const struct span *span);

/* Whether a failed import ran no module that failed, but lacked one. */
bool is_absence(const struct span *import);

/* Whether it is runpy's import of the package around the module of -m, which may be NULL. */
bool is_parent_for_dash_m(const struct span *span, const char *run_module);

/* Has no `root` if the module was found, and never has an `import`. */
struct fault fault_of_dash_m(struct doctor *doctor, const struct process *process,
                             const char *run_module);

bool fault_is(const struct fault *fault, const char *error);

/* Whether it was caught, and the next statement got a module whose name ends as `name` does. */
bool fault_has_fallback(const struct fault *fault, const char *name);

/* What it deserves if it is a definite mistake. */
enum severity fault_severity(const struct fault *fault);

/* Starts a finding with the chain of statements as its evidence. */
struct finding *fault_report(struct doctor *doctor, const struct fault *fault,
                             enum finding_kind kind, const char *module);

/* Adds the exception, and what became of it. */
void cite_exception(struct doctor *doctor, struct finding *finding, const struct fault *fault);

/* The same for an exception that ended the process outside any import. */
void cite_uncaught(struct doctor *doctor, struct finding *finding, const struct process *process);

/* "ImportError: ...", on one line. Either may be NULL. */
const char *exception_words(struct doctor *doctor, const char *error, const char *message);

#endif
