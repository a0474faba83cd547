/* Who caught the exception of a failed import. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_CATCHER_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_CATCHER_H

#include "analysis/evidence/ending.h"

enum catcher {
    CATCHER_NOBODY,   /* it ended the process */
    CATCHER_RUNNER,   /* a test runner, a notebook or the top of a thread, which reports it */
    CATCHER_UNKNOWN,  /* it may have ended the process, or a thread, unseen */
    CATCHER_IMPORTER, /* the importing code, or one of its callers */
    CATCHER_COUNT
};

extern const char *const catcher_names[CATCHER_COUNT];

/* `outermost` is the last import or module that the exception came out of. */
enum catcher catcher_of(const struct span *outermost, const struct process_ending *ending);

struct runner {
    const char *module, *function; /* of its frame */
    const char *fate;              /* a sentence on what became of the failure */
    bool is_notebook;
};

/* The runner that the failure reached with no handler on the way; or NULL. */
const struct runner *runner_of(const struct span *outermost);

#endif
