/* Drops probes that cost much and tell nothing new, as in a storm of cached imports. */
#ifndef IMPORTTRACE_EBPF_GOVERNOR_H
#define IMPORTTRACE_EBPF_GOVERNOR_H

#include "ebpf/session/target.h"

/* What one group of probes has wasted beyond the budget. Loads earn credit, so it can be
 * negative. */
struct debt {
    int64_t amount_ns;
    uint64_t age_ns;
};

/* Starts as {0}. */
struct governor {
    struct debt debts[GROUP_COUNT];
    uint64_t reviewed_ns;
};

/* To be called many times a second, with every target: they share one budget. A target that it
 * leaves without GROUP_SEARCHES has no probes at all. */
void governor_review(struct governor *governor, struct target *const *targets, size_t count,
                     uint64_t now_ns);

#endif
