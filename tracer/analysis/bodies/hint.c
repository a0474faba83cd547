#include "analysis/bodies/bodies.h"

#include "base/words.h"

/* A body dominates if it is a fifth of the whole, or a twentieth and long enough to be felt. */
static bool dominates(const struct profile *profile, int64_t body_ns)
{
    return (body_ns >= 5000000 && body_ns >= profile->total_ns / 5) ||
           (body_ns >= 100000000 && body_ns >= profile->total_ns / 20);
}

static bool runs_source(const struct span *load)
{
    for (const struct span *span = load ? load->first_child : NULL; span;
         span = span_next_within(load, span, span->category == CATEGORY_LOADER))
        if (span_is_body(span))
            return true;
    return false;
}

const char *bodies_hint(struct arena *arena, const struct bodies *bodies,
                        const struct profile *profile, const struct module *module)
{
    const struct module *slowest = NULL;
    for (size_t i = 0; !bodies->recorded && i < profile->module_count; i++) {
        const struct module *each = profile->modules[i];
        if ((!module || each == module) && dominates(profile, each->phase_ns[PHASE_BODY]) &&
            (!slowest || each->phase_ns[PHASE_BODY] > slowest->phase_ns[PHASE_BODY]) &&
            runs_source(each->span))
            slowest = each;
    }
    if (!slowest)
        return NULL;
    return arena_printf(
        arena, "The body of %s takes %s: 'importtrace run --lines' splits it by statement.",
        slowest->name, words_time(arena, slowest->phase_ns[PHASE_BODY]));
}
