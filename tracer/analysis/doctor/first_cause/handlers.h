/* What the source shows of the handler that caught a failed import, and of what came of that. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_FIRST_CAUSE_HANDLERS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_FIRST_CAUSE_HANDLERS_H

#include "analysis/doctor/doctor.h"

/* `top` is the outermost span that failed. Its handler is that of the innermost `try` around it,
 * which may be in a caller. */

/* Whether the handler holds `later`, or a call that led to it. */
bool handler_leads_to(struct doctor *doctor, const struct span *top, const struct span *later);

/* Whether the exception is from a `raise` in the handler, or from one under a test of a name that
 * the handler sets. */
bool handler_raised(struct doctor *doctor, const struct span *top, const struct args *exception);

/* Whether it is from a `raise` that follows a loop around the `try`. */
bool loop_gave_up(struct doctor *doctor, const struct span *top, const struct args *exception);

/* Whether the `try` would have bound the name in its module, had it not been cut short. */
bool try_skipped_binding(struct doctor *doctor, const struct span *top, const char *name);

/* Whether a handler that takes an ImportError always exits, or returns this status. */
bool handler_exits(struct doctor *doctor, const struct span *top, int status);

#endif
