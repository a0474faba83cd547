#include "analysis/compare/stored.h"

#include <sys/param.h>

#include "analysis/describe.h"

enum {
    UNCERTAIN_SHARE = 3 /* the estimate may be off by one part in this many */
};

static void take_out(struct spread *spread, int64_t time_ns)
{
    time_ns = MIN(time_ns, spread->median_ns);
    spread->median_ns -= time_ns;
    spread->least_ns -= MIN(time_ns, spread->least_ns);
    spread->most_ns -= time_ns;
    spread->recorder_ns += time_ns;
    spread->noise_ns += time_ns / UNCERTAIN_SHARE;
}

static void scale(struct samples samples, double factor)
{
    for (size_t i = 0; i < samples.count; i++)
        samples.times_ns[i] = (int64_t)((double)samples.times_ns[i] * factor);
}

static void apply(struct run_set *run_set)
{
    int64_t runs = (int64_t)run_set->run_count, before_ns = run_set->total.median_ns;
    const struct measured_list *lists[] = {&run_set->modules, &run_set->packages};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            take_out(&lists[i]->items[j]->self, lists[i]->items[j]->estimates_ns / runs);
    take_out(&run_set->total, run_set->estimates_ns / runs);
    double factor = (double)run_set->total.median_ns / (double)MAX(before_ns, 1);
    for (struct role_set *role = run_set->roles; role < run_set->roles + PROCESS_ROLE_COUNT;
         role++) {
        scale(role->totals, factor);
        for (size_t i = 0; i < role->module_count; i++)
            scale(role->modules[i]->self, factor);
    }
    notes_add(&run_set->notes,
              "It does not state its recorder's own time, so an estimate of %s is left out.",
              words_time(&run_set->arena, run_set->total.recorder_ns));
}

void stored_make_comparable(struct run_set *one, struct run_set *other)
{
    if (one->estimates_ns && other->total.recorder_ns)
        apply(one);
    else if (other->estimates_ns && one->total.recorder_ns)
        apply(other);
}
