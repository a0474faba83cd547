/* Who asked for an import that a function made, and who stood ready to catch its failure. */
#ifndef IMPORTTRACE_ANALYSIS_CALLERS_H
#define IMPORTTRACE_ANALYSIS_CALLERS_H

#include "trace/model.h"

struct caller {
    const char *module, *function, *file; /* all NULL if there is no such caller */
    int64_t line;
    bool may_catch;
};

/* One of the callers recorded with an `import`, a `module` or an uncaught exception. Index 0 is the
 * innermost. */
struct caller caller_at(const struct args *args, size_t index);

/* Whether it is a function such as __getattr__, which imports on behalf of the code that reads an
 * attribute. */
bool caller_computes_attribute(struct caller caller);

/* The index of the first caller, from `first` on, that is in the user's code. If there is none, the
 * index after the last caller. */
size_t caller_of_user(const struct process *process, const struct args *args, size_t first);

struct asker {
    struct caller
        caller; /* the user's code if that led to it, or else the nearest other module's */
    struct caller callee; /* what that called */
};

/* Who asked for an import that other code carried out. Empty if the trace names no caller beyond
 * the span's own site. */
struct asker asker_of(const struct span *span);

#endif
