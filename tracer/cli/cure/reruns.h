/* The runs of `doctor -- COMMAND`. They are trials as in `fix`, and use its session. */
#ifndef IMPORTTRACE_CLI_CURE_RERUNS_H
#define IMPORTTRACE_CLI_CURE_RERUNS_H

#include "analysis/cure/cure.h"
#include "cli/fix/session.h"

struct reruns {
    struct session session; /* the caller sets `command`, `until` and `limit_ns` */
    struct outcome first;
    struct cure_search search;
};

/* Runs the command as it is, and gives the folder of its trace. NULL after an error. */
const char *reruns_begin(struct reruns *reruns);

/* Fills in `search`, with more runs if the first one failed. False after an error. */
bool reruns_search(struct reruns *reruns, const struct analysis *analysis,
                   const struct findings *findings);

void reruns_end(struct reruns *reruns);

#endif
