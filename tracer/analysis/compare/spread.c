#include "analysis/compare/spread.h"

#include <math.h>

#include "base/memory.h"

/* As for the notches of a box plot, but wider: quartiles of a few runs are themselves noisy. */
#define QUARTILE_RANGES 2.5
/* A machine drifts between one batch of runs and the next, however well each agrees with itself. */
#define LEAST_NOISE_SHARE 0.025
/* The share of its CPU time that may be due to cold caches in a run that nearly always waits. */
#define MOST_COLD_CACHE_SHARE 0.4

const char *const shift_names[] = {"unknown", "noise", "slower", "faster"};

static int rising(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return ORDER(a, b);
}

struct spread spread_of(int64_t *times_ns, size_t count)
{
    SORT(times_ns, count, rising);
    int64_t median = (times_ns[(count - 1) / 2] + times_ns[count / 2]) / 2;
    size_t quartile = (count - 1) / 4;
    double range = (double)(times_ns[count - 1 - quartile] - times_ns[quartile]);
    double noise =
        fmax(QUARTILE_RANGES * range / sqrt((double)count), LEAST_NOISE_SHARE * (double)median);
    return (struct spread){.median_ns = median,
                           .least_ns = times_ns[0],
                           .most_ns = times_ns[count - 1],
                           .noise_ns = (int64_t)noise,
                           .noise_known = count >= LEAST_RUNS_FOR_NOISE};
}

struct spread spread_exact(int64_t time_ns)
{
    return (struct spread){time_ns, time_ns, time_ns, .noise_known = true};
}

/* How much of the time that it wanted a core it had one. */
static double core_share(struct machine_load load)
{
    return load.cpu_ns > 0 ? (double)load.cpu_ns / (double)(load.queued_ns + load.cpu_ns) : 1;
}

void spread_allow_for_load(struct spread *slower, struct machine_load own,
                           struct machine_load other)
{
    double more_waiting = 1 - core_share(own) / core_share(other);
    if (more_waiting <= 0 || own.time_ns <= 0)
        return;
    double cpu_ns = (double)slower->median_ns * fmin((double)own.cpu_ns / (double)own.time_ns, 1);
    slower->noise_ns += (int64_t)(MOST_COLD_CACHE_SHARE * more_waiting * cpu_ns);
}

enum shift spread_verdict(struct spread old, struct spread new)
{
    if (!old.noise_known || !new.noise_known)
        return SHIFT_UNKNOWN;
    int64_t change = new.median_ns - old.median_ns;
    if (llabs(change) <= old.noise_ns + new.noise_ns)
        return SHIFT_NOISE;
    return change > 0 ? SHIFT_SLOWER : SHIFT_FASTER;
}
