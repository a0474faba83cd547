/* Counts the hits from a site after its first. */
#ifndef IMPORTTRACE_EBPF_REPEATS_H
#define IMPORTTRACE_EBPF_REPEATS_H

#include "base/lookup.h"
#include "ebpf/spans/open_span.h"

/* Starts as {0}. */
struct repeats {
    struct lookup sites;
    struct arena arena;
    struct repeat *unwritten;
    struct track_clock clock;
};

/* Counts a repeated import and returns true. Returns false for the first from its site while that
 * module runs, which is listed instead. */
bool repeats_count(struct repeats *repeats, const struct open_span *hit, const char *during);

/* Writes the counts since the last call. */
void repeats_write(struct repeats *repeats, struct writer *writer, uint64_t now_ns);

#endif
