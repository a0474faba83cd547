/* Drops probes that cost much and tell nothing new, as in a storm of cached imports. */
#ifndef IMPORTTRACE_EBPF_GOVERNOR_H
#define IMPORTTRACE_EBPF_GOVERNOR_H

#include "ebpf/session/target.h"

/* Starts as {0}. */
struct governor {
    uint64_t window_start_ns;
};

/* To be called several times a second, with every target: they share one budget. */
void governor_review(struct governor *governor, struct target *const *targets, size_t count,
                     uint64_t now_ns);

#endif
