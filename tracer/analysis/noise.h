/* Time that a module spent ready to run while other work had the cores. It lands on bystanders, so
 * where there is much of it, it is kept out of self time. Sleeps and I/O stay in. */
#ifndef IMPORTTRACE_ANALYSIS_NOISE_H
#define IMPORTTRACE_ANALYSIS_NOISE_H

#include "analysis/profile.h"

/* Sets profile.disturbed and, if it is, moves the waits from the other phases to PHASE_QUEUED.
 * Those that --lines measured move in any case. */
void noise_set_apart(struct profile *profile);

struct phases {
    int64_t ns[PHASE_COUNT];
};

/* The phases of one `module` span, without its imports, as the profile counts them. */
struct phases module_phases(const struct profile *profile, const struct span *module);

/* The self time of one `module` span, as the profile counts it. */
int64_t module_self_ns(const struct profile *profile, const struct span *module);

/* The waits in all the modules that ran in a span, as far as they were moved. */
int64_t span_queued_ns(const struct profile *profile, const struct span *root);

#endif
