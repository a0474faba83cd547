/* Counts the repeated hits of each import site, in a table of fixed size. A site is known by a
 * 64-bit fingerprint, which is never 0. What writes or describes needs the trace's lock. */
#ifndef IMPORTTRACE_HOOK_HITS_H
#define IMPORTTRACE_HOOK_HITS_H

#include "hook/site.h"

struct repeat {
    struct text name, during;
    struct site site;
    const char *via;
    uint64_t count, write_at;
    /* The rest is for failures and searches. */
    struct text error;
    uint64_t total_ns;
    bool ran, search_only;
};

/* For events that belong to no thread. */
extern struct track_clock threadless_track;

/* Adds a value to a fingerprint. */
uint64_t hits_mix(uint64_t digest, uint64_t value);

/* A hint that the site's next hit will be counted, and so needs no timing. */
bool hits_seem_known(uint64_t fingerprint);

/* Counts a hit without the trace's lock, if that is safe and nothing is due to be written. */
bool hits_count_quickly(uint64_t fingerprint);

enum hit_verdict {
    HIT_FIRST,            /* list it */
    HIT_NEEDS_DESCRIBING, /* call hits_describe */
    HIT_COUNTED,
};

enum hit_verdict hits_count(struct writer *writer, uint64_t fingerprint);

/* Keeps a copy of the site's description and counts the hit. False if memory ran out. */
bool hits_describe(uint64_t fingerprint, struct repeat repeat);

void hits_add_time(uint64_t fingerprint, uint64_t time_ns);
void hits_write_counts(struct writer *writer);
void hits_clear(void);

/* Another thread may have been changing the table at the fork, so nothing is freed. */
void hits_forget_in_child(void);

#endif
