/* The imports that failed, each traced to where the failure began. */
#ifndef IMPORTTRACE_ANALYSIS_FAILURES_H
#define IMPORTTRACE_ANALYSIS_FAILURES_H

#include "analysis/evidence/catcher.h"
#include "analysis/profile.h"

/* The most serious comes first. */
enum failure_kind {
    FAILURE_UNCAUGHT,
    FAILURE_ERROR,   /* as far as the trace shows, the program went on */
    FAILURE_OPTIONAL /* benign: something is absent or not meant for here, and the code coped */
};

extern const char *const failure_kind_names[];

struct failure {
    const struct span *import; /* the first cause; of several at one site, the first */
    const char *error;
    enum failure_kind kind;
    enum catcher catcher;
    enum owner owner; /* of the statement */
    bool circular;    /* it wanted a name from a module that had not got that far */
    size_t count;
    int64_t total_ns;
};

/* Whether a span of any category ended in an error, or found no module or name. */
bool span_failed(const struct span *span);

/* Whether the `error` keys say that a module was not found. Python 2 has no type for that. */
bool exception_lacks_module(const struct args *exception);

/* By kind, then the user's own first. Leaves out imports that only passed a failure on. */
struct failure *failures_find(struct arena *arena, const struct profile *profile, size_t *count);

#endif
