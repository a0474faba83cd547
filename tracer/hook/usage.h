/* The CPU time and memory that a module takes. */
#ifndef IMPORTTRACE_HOOK_USAGE_H
#define IMPORTTRACE_HOOK_USAGE_H

#include "trace/write/writer.h"

struct usage {
    uint64_t thread_cpu_ns;
    uint64_t queued_ns;  /* ready to run, but without a core; it stays 0 where that is not known */
    int64_t resident_kb; /* negative without /proc */
};

/* As of an event that has just been timed. A reading serves for up to half a millisecond, in which
 * the thread is taken to be running. The CPU time never falls. It needs the trace's lock. */
struct usage usage_at(uint64_t event_ns, bool must_read);

/* Adds to a module's event what it has used since `start`. */
void usage_write_since(struct writer *writer, struct usage start, uint64_t event_ns,
                       bool must_read);

void usage_close(void);

/* This thread's waits alone. It needs no lock, and keeps errno. */
uint64_t usage_queued_ns(void);

/* The same as of an event that has just been timed. It is cheap enough for every import, since it
 * asks the kernel only if there was time for a wait since it last did. */
uint64_t usage_queued_at(uint64_t event_ns);

#endif
