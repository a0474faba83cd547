/* The CPU time and memory that a module takes. */
#ifndef IMPORTTRACE_HOOK_USAGE_H
#define IMPORTTRACE_HOOK_USAGE_H

#include <stdint.h>

struct usage {
    uint64_t thread_cpu_ns;
    uint64_t queued_ns;  /* ready to run, but without a core; it stays 0 where that is not known */
    int64_t resident_kb; /* negative without /proc */
};

/* Both need the trace's lock. */
struct usage usage_now(void);

/* The same, with the waits as they were at an event that has just been timed. */
struct usage usage_at(uint64_t event_ns);

/* The same for the start of a module. One that ended just before it lends its reading. */
struct usage usage_at_start(uint64_t event_ns);

void usage_close(void);

/* This thread's waits alone. It needs no lock, and keeps errno. */
uint64_t usage_queued_ns(void);

/* The same as of an event that has just been timed. It is cheap enough for every import, since it
 * asks the kernel only if there was time for a wait since it last did. */
uint64_t usage_queued_at(uint64_t event_ns);

#endif
