/* Prints each load as it ends. */
#ifndef IMPORTTRACE_EBPF_LIVE_H
#define IMPORTTRACE_EBPF_LIVE_H

#include "base/output.h"
#include "ebpf/session/target.h"

struct live {
    struct output out;
    bool shows_pids;
    uint64_t skipped; /* loads that came while the output was blocked */
};

/* The module is on top of the track. */
void live_print(struct live *live, const struct target *target, const struct open_track *track);

/* Says how many loads were not shown. */
void live_finish(struct live *live);

#endif
