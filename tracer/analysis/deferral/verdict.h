/* Whether an import statement can be deferred, and why. */
#ifndef IMPORTTRACE_ANALYSIS_DEFERRAL_VERDICT_H
#define IMPORTTRACE_ANALYSIS_DEFERRAL_VERDICT_H

#include "analysis/analysis.h"

/* In rising order: several statements have the highest of their verdicts. */
enum verdict {
    VERDICT_DEFERRABLE,
    VERDICT_UNKNOWN,
    VERDICT_NEEDED,
    VERDICT_COUNT
};

extern const char *const verdict_names[VERDICT_COUNT];

struct judgement {
    enum verdict verdict;
    const struct statement *statement; /* that decided it */
    const char *reason;                /* a lower-case clause, with the place of the use */
    const char *file;                  /* of the use, or NULL */
    int64_t line;
    bool needs_others; /* it is deferrable, but only if the code that uses it is deferred too */
};

/* The verdict on deferring these statements, by index, together and with all their names. The
 * reason lives in `arena`. */
struct judgement verdict_on(const struct analysis *analysis, struct indexes statements,
                            struct arena *arena);

/* The verdict on the chosen names of a statement, with all the model's chosen names deferred. */
struct judgement verdict_on_chosen(struct deferral *deferral, const struct statement *statement,
                                   struct arena *arena);

/* Why the statement must stay though nothing reads its chosen names, or NULL. */
const char *verdict_objects(struct deferral *deferral, const struct statement *statement);

/* The reason, if the way that it is written decides its verdict whoever reads its names; or NULL.
 */
const char *verdict_of_form(const struct statement *statement);

#endif
