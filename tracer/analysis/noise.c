#include "analysis/noise.h"

#include <sys/param.h>

#include "analysis/bodies/recorded.h"

enum {
    DISTURBED_SHARE = 10, /* one part in this many of the total */
    LEAST_DISTURBANCE_NS = 5000000
};

static struct phases own_phases(const struct span *module)
{
    struct phases phases = {0};
    phases.ns[PHASE_COMPILE] = span_compile_ns(module);
    phases.ns[phase_of(module)] = -phases.ns[PHASE_COMPILE];
    for (const struct span *span = module; span;) {
        bool own = span == module || span->category != CATEGORY_MODULE;
        if (own)
            phases.ns[phase_of(span)] += span_exclusive(span);
        span = span_next_within(module, span, own);
    }
    return phases;
}

static int64_t self_of(const struct phases *phases)
{
    int64_t self_ns = 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        self_ns += phase_is_self_time(phase) ? phases->ns[phase] : 0;
    return self_ns;
}

static int64_t part_of(int64_t amount, int64_t part, int64_t whole)
{
    return whole > 0 ? MIN(amount, (int64_t)((double)amount * (double)part / (double)whole)) : 0;
}

/* How much of each phase was such a wait. Only the module's sum is known. A collection never
 * sleeps, so it waited as much as the rest of the running did. The other phases share the rest. */
static struct phases estimate_waits(const struct span *module, const struct phases *own,
                                    int64_t placed_ns)
{
    int64_t queued_ns = 1000 * module_own_share(module, KEY_QUEUED_US);
    int64_t cpu_ns = 1000 * module_own_share(module, KEY_CPU_US), self_ns = self_of(own);
    struct phases waits = {0};
    int64_t collecting_ns = part_of(own->ns[PHASE_GC], queued_ns, queued_ns + cpu_ns);
    queued_ns = MAX(queued_ns - placed_ns, 0);
    waits.ns[PHASE_GC] = MIN(collecting_ns, queued_ns);
    queued_ns -= waits.ns[PHASE_GC];
    /* In a short module it is one long wait, in the only phase that has room for it. */
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (phase_is_self_time(phase) && queued_ns <= own->ns[phase] &&
            queued_ns > 2 * (self_ns - own->ns[phase])) {
            waits.ns[phase] = queued_ns;
            return waits;
        }
    }
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (phase_is_self_time(phase))
            waits.ns[phase] = part_of(own->ns[phase], queued_ns, self_ns);
    return waits;
}

static bool sets_waits_apart(const struct profile *profile, const struct span *span)
{
    return profile->disturbed || arg_flag(span->track->process->header, KEY_LINES);
}

/* With --lines, the waits of the body's statements are measured, and come off in any run: one wait
 * would make a quick statement the slowest. Only the rest are estimated. */
static struct phases waits_in(const struct profile *profile, const struct span *module,
                              const struct phases *own)
{
    struct recorded_time measured = recorded_time_of(module);
    struct phases rest = *own;
    rest.ns[PHASE_BODY] -= measured.time_ns;
    struct phases waits =
        profile->disturbed ? estimate_waits(module, &rest, measured.queued_ns) : (struct phases){0};
    waits.ns[PHASE_BODY] += measured.queued_ns;
    return waits;
}

struct phases module_phases(const struct profile *profile, const struct span *module)
{
    struct phases own = own_phases(module);
    struct phases waits =
        sets_waits_apart(profile, module) ? waits_in(profile, module, &own) : (struct phases){0};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        own.ns[phase] -= waits.ns[phase];
        own.ns[PHASE_QUEUED] += waits.ns[phase];
    }
    return own;
}

int64_t module_self_ns(const struct profile *profile, const struct span *module)
{
    struct phases phases = module_phases(profile, module);
    return self_of(&phases);
}

int64_t span_queued_ns(const struct profile *profile, const struct span *root)
{
    int64_t queued_ns = 0;
    for (const struct span *span = root; span && sets_waits_apart(profile, span);
         span = span_next_within(root, span, true))
        if (span->category == CATEGORY_MODULE)
            queued_ns += module_phases(profile, span).ns[PHASE_QUEUED];
    return queued_ns;
}

static void move_waits(struct profile *profile, const struct span *span)
{
    struct module *module = profile_module_of(profile, span);
    struct phases own = own_phases(span), waits = waits_in(profile, span, &own);
    module->self_ns -= self_of(&waits);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        module->phase_ns[phase] -= waits.ns[phase];
        module->phase_ns[PHASE_QUEUED] += waits.ns[phase];
        profile->phase_ns[phase] -= waits.ns[phase];
        profile->phase_ns[PHASE_QUEUED] += waits.ns[phase];
    }
}

void noise_set_apart(struct profile *profile)
{
    size_t count;
    const struct span **modules = profile_spans(profile, CATEGORY_MODULE, &count);
    int64_t queued_us = 0;
    for (size_t i = 0; i < count; i++)
        queued_us += module_own_share(modules[i], KEY_QUEUED_US);
    profile->disturbed =
        queued_us >= MAX(LEAST_DISTURBANCE_NS, profile->total_ns / DISTURBED_SHARE) / 1000;
    for (size_t i = 0; i < count; i++)
        if (sets_waits_apart(profile, modules[i]))
            move_waits(profile, modules[i]);
    free(modules);
}
