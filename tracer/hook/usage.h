/* The CPU time and memory that a module takes. */
#ifndef IMPORTTRACE_HOOK_USAGE_H
#define IMPORTTRACE_HOOK_USAGE_H

#include <stdint.h>

struct usage {
    uint64_t thread_cpu_ns;
    int64_t resident_kb; /* negative without /proc */
};

/* Both need the trace's lock. */
struct usage usage_now(void);
void usage_close(void);

#endif
