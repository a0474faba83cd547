#include "analysis/compare/check.h"

#include <inttypes.h>

#include "base/words.h"

const char *const rule_names[] = {
    [RULE_COMPLETE] = "complete",      [RULE_FORBID] = "forbid",
    [RULE_BASELINE] = "baseline",      [RULE_MAX_MODULES] = "max-modules",
    [RULE_MAX_MS] = "max-ms",          [RULE_FORBID_LATE] = "forbid-late",
    [RULE_MAX_LATE_MS] = "max-late-ms"};

static const char *rule_value(struct arena *arena, const struct rules *rules,
                              const struct rule_result *rule_result)
{
    switch (rule_result->rule) {
    case RULE_BASELINE:
        return rules->baseline->path;
    case RULE_MAX_MODULES:
        return arena_printf(arena, "%" PRId64, rules->most_modules);
    case RULE_MAX_MS:
        return arena_printf(arena, "%.12g", (double)rules->most_ns / 1e6);
    case RULE_MAX_LATE_MS:
        return arena_printf(arena, "%.12g", (double)rules->most_late_ns / 1e6);
    default:
        return rule_result->pattern;
    }
}

static const char *time_message(struct arena *arena, const struct check *check, bool passed)
{
    struct spread total = check->run_set->total;
    const char *text =
        arena_printf(arena, "%s, which is %s %s", words_time(arena, total.median_ns),
                     words_time(arena, imaxabs(total.median_ns - check->rules->most_ns)),
                     passed ? "under" : "over");
    if (check->time_verdict == SHIFT_NOISE)
        return arena_printf(arena, "%s, but within the noise of %s", text,
                            words_time(arena, total.noise_ns));
    if (check->time_verdict == SHIFT_UNKNOWN)
        return arena_printf(arena, "%s; 'run --repeat %d' or more would show the noise", text,
                            LEAST_RUNS_FOR_NOISE);
    return text;
}

static const char *rule_message(struct arena *arena, const struct check *check,
                                const struct rule_result *rule_result)
{
    int64_t count = (int64_t)rule_result->count, loaded = (int64_t)check->run_set->loaded_count;
    const char *unjudged = "cannot be judged, since start-up never ended";
    switch (rule_result->rule) {
    case RULE_COMPLETE:
        return arena_printf(arena, "%s, so imports may be missing (see --allow-incomplete)",
                            check->run_set->gap);
    case RULE_FORBID:
        return count                 ? words_count(arena, count, "forbidden module")
               : check->run_set->gap ? "not loaded, as far as the trace goes"
                                     : "not loaded";
    case RULE_BASELINE:
        return count ? words_count(arena, count, "new module") : "no new modules";
    case RULE_MAX_MODULES:
        if (loaded == check->rules->most_modules)
            return arena_printf(arena, "%s, which is the limit",
                                words_count(arena, loaded, "module"));
        return arena_printf(arena, "%s, which is %s %s", words_count(arena, loaded, "module"),
                            words_count(arena, imaxabs(loaded - check->rules->most_modules), ""),
                            rule_result->passed ? "under" : "over");
    case RULE_FORBID_LATE:
        return rule_result->late_count
                   ? words_count(arena, (int64_t)rule_result->late_count, "late import")
               : check->run_set->late_count    ? "only late imports that are allowed"
               : check->run_set->start_up_ends ? "no late imports"
                                               : unjudged;
    case RULE_MAX_LATE_MS:
        if (!check->run_set->start_up_ends)
            return unjudged;
        return arena_printf(
            arena, "%s in the process that paid most, which is %s %s",
            words_time(arena, check->run_set->most_late_ns),
            words_time(arena, imaxabs(check->run_set->most_late_ns - check->rules->most_late_ns)),
            rule_result->passed ? "under" : "over");
    default:
        return time_message(arena, check, rule_result->passed);
    }
}

void check_put_in_words(struct check *check)
{
    for (size_t i = 0; i < check->count; i++) {
        struct rule_result *rule_result = &check->rule_results[i];
        rule_result->value = rule_value(&check->arena, check->rules, rule_result);
        rule_result->message = rule_message(&check->arena, check, rule_result);
    }
}
