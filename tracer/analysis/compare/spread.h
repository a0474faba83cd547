/* A time that was measured in several runs, and whether two such times really differ. */
#ifndef IMPORTTRACE_ANALYSIS_COMPARE_SPREAD_H
#define IMPORTTRACE_ANALYSIS_COMPARE_SPREAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LEAST_RUNS_FOR_NOISE = 3
};

struct spread {
    int64_t median_ns, least_ns, most_ns;
    int64_t noise_ns; /* how far the median may be off, if noise_known */
    bool noise_known;
};

enum shift {
    SHIFT_UNKNOWN, /* too few runs to tell a change from noise */
    SHIFT_NOISE,
    SHIFT_SLOWER,
    SHIFT_FASTER
};

/* unknown, noise, slower, faster */
extern const char *const shift_names[];

/* Sorts the times, of which there must be at least one. */
struct spread spread_of(int64_t *times_ns, size_t count);

/* A time that has no noise, such as a budget. */
struct spread spread_exact(int64_t time_ns);

enum shift spread_verdict(struct spread old, struct spread new);

#endif
