/* A time that was measured in several runs, and whether two such times really differ.
 *
 * Five runs of 96, 104, 106, 112 and 900 ms have the median 106. Their quartiles are 104 and 112,
 * so the outlier does not matter, and the noise is 2.5 * (112 - 104) / sqrt(5) = 8.9 ms. Another
 * side with a median of 100 and a noise of 2.5 is 6 ms away. That is less than 8.9 + 2.5, so the
 * verdict is SHIFT_NOISE. */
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

/* How a run's import time was spent. The waits for a core are no part of `time_ns`. */
struct machine_load {
    int64_t time_ns, cpu_ns, queued_ns;
};

/* Code that shares a core runs more slowly even between its waits, because others have used the
 * caches. So this widens the noise of `slower` if it waited more than the side it is compared with.
 */
void spread_allow_for_load(struct spread *slower, struct machine_load own,
                           struct machine_load other);

enum shift spread_verdict(struct spread old, struct spread new);

#endif
