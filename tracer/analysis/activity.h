/* What else went on during the imports. The caller frees each array. */
#ifndef IMPORTTRACE_ANALYSIS_ACTIVITY_H
#define IMPORTTRACE_ANALYSIS_ACTIVITY_H

#include "analysis/profile.h"

/* The innermost import or module of each track that the trace ends in. */
const struct span **activity_in_progress(const struct profile *profile, size_t *count);

/* Many virtual environments run each .pth file twice. */
struct startup_file {
    const struct span *span; /* its first run */
    const char *path;
    size_t runs;
    int64_t total_ns;
};

/* .pth files, sitecustomize and usercustomize, costliest first. */
struct startup_file *activity_startup(const struct profile *profile, size_t *count);

/* Collections and lock waits, longest first. */
const struct span **activity_pauses(const struct profile *profile, size_t *count);

/* Modules that had no fresh bytecode, by compile time. */
const struct module **activity_compiled(const struct profile *profile, size_t *count);

/* Statements that found their module in sys.modules, most often first. */
const struct statement **activity_hits(const struct profile *profile, size_t *count);

struct lazy_import {
    const struct span *declaration;
    const struct span *reification; /* the first, or NULL if nothing used it */
};

/* Those that were reified come first, costliest first. */
struct lazy_import *activity_lazy(const struct profile *profile, size_t *count);

#endif
