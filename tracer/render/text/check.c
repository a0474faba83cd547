#include "render/text/check.h"

#include <inttypes.h>

#include "analysis/describe.h"
#include "render/text/run_set.h"

enum {
    CULPRIT_ROWS = 10,
    PACKAGE_ROWS = 3
};

static const char *const rule_names[] = {[RULE_COMPLETE] = "complete",
                                         [RULE_FORBID] = "forbid",
                                         [RULE_BASELINE] = "baseline",
                                         [RULE_MAX_MODULES] = "max-modules",
                                         [RULE_MAX_MS] = "max-ms"};

static const char *value_of(struct arena *arena, const struct rules *rules,
                            const struct rule_result *rule_result)
{
    switch (rule_result->rule) {
    case RULE_BASELINE:
        return rules->baseline->path;
    case RULE_MAX_MODULES:
        return arena_printf(arena, "%" PRId64, rules->most_modules);
    case RULE_MAX_MS:
        return arena_printf(arena, "%.12g", (double)rules->most_ns / 1e6);
    default:
        return rule_result->pattern;
    }
}

static enum verdict time_verdict(const struct check *check)
{
    return spread_verdict(spread_exact(check->rules->most_ns), check->run_set->total);
}

static const char *time_message(struct arena *arena, const struct check *check, bool passed)
{
    struct spread total = check->run_set->total;
    const char *text =
        arena_printf(arena, "%s, which is %s %s", words_time(arena, total.median_ns),
                     words_time(arena, imaxabs(total.median_ns - check->rules->most_ns)),
                     passed ? "under" : "over");
    if (time_verdict(check) == VERDICT_NOISE)
        return arena_printf(arena, "%s, but within the noise of %s", text,
                            words_time(arena, total.noise_ns));
    if (time_verdict(check) == VERDICT_UNKNOWN)
        return arena_printf(arena, "%s; 'run --repeat %d' or more would show the noise", text,
                            LEAST_RUNS_FOR_NOISE);
    return text;
}

static const char *message_of(struct arena *arena, const struct check *check,
                              const struct rule_result *rule_result)
{
    int64_t count = (int64_t)rule_result->count, loaded = (int64_t)check->run_set->loaded_count;
    switch (rule_result->rule) {
    case RULE_COMPLETE:
        return arena_printf(arena, "%s, so imports may be missing (see --allow-incomplete)",
                            check->run_set->gap);
    case RULE_FORBID:
        return count ? words_count(arena, count, "forbidden module") : "not loaded";
    case RULE_BASELINE:
        return count ? words_count(arena, count, "new module") : "no new modules";
    case RULE_MAX_MODULES:
        if (loaded == check->rules->most_modules)
            return arena_printf(arena, "%s, which is the limit",
                                words_count(arena, loaded, "module"));
        return arena_printf(arena, "%s, which is %s %s", words_count(arena, loaded, "module"),
                            words_count(arena, imaxabs(loaded - check->rules->most_modules), ""),
                            rule_result->passed ? "under" : "over");
    default:
        return time_message(arena, check, rule_result->passed);
    }
}

static void print_advice(struct output *out, const struct check *check,
                         const struct rule_result *rule_result)
{
    struct arena *arena = &out->arena;
    const char *trace = words_shell_quoted(arena, check->run_set->path);
    if (rule_result->rule == RULE_FORBID && rule_result->modules[0]->span)
        print_line(out, STYLE_DIM, "  For its other importers: importtrace why %s %s",
                   words_shell_quoted(arena, rule_result->modules[0]->name), trace);
    else if (rule_result->rule == RULE_BASELINE && !check->rules->baseline->is_trace)
        print_line(out, STYLE_DIM, "  To accept them: importtrace check %s --write-baseline %s",
                   trace, words_shell_quoted(arena, check->rules->baseline->path));
    else if (rule_result->rule >= RULE_MAX_MODULES)
        print_line(out, STYLE_DIM, "  For what to defer: importtrace savings %s", trace);
}

static void print_rule_result(struct output *out, const struct check *check,
                              const struct rule_result *rule_result, size_t rows)
{
    const char *value = value_of(&out->arena, check->rules, rule_result);
    print(out, rule_result->passed ? STYLE_GOOD : STYLE_ERROR, "%-8s",
          rule_result->passed ? "ok" : "FAILED");
    print_line(out, STYLE_PLAIN, "%s%s%s: %s", rule_names[rule_result->rule], value ? " " : "",
               value ? value : "", message_of(&out->arena, check, rule_result));
    if (rule_result->passed)
        return;
    if (!rows)
        rows = rule_result->count ? CULPRIT_ROWS : PACKAGE_ROWS;
    print_causes(out, check->run_set, &rule_result->causes, rows);
    print_advice(out, check, rule_result);
}

void print_check(struct output *out, const struct check *check, size_t rows)
{
    print(out, STYLE_NAME, "%s", check->run_set->path);
    print_line(out, STYLE_PLAIN, "  %s", words_run_set(&out->arena, check->run_set));
    for (size_t i = 0; i < check->count; i++) {
        if (!i || !check->rule_results[i].passed || !check->rule_results[i - 1].passed)
            print_newline(out);
        print_rule_result(out, check, &check->rule_results[i], rows);
    }
    print_note_list(out, check->notes.items, check->notes.count);
    if (check->failures) {
        print_newline(out);
        print_line(out, STYLE_ERROR, "%zu of %s failed", check->failures,
                   words_count(&out->arena, (int64_t)check->count, "rule"));
    }
}

void json_check(struct output *out, const struct check *check)
{
    struct json json = {.stream = out->stream};
    json_object(&json, NULL);
    json_boolean(&json, "passed", !check->failures);
    json_run_set(&json, "trace", check->run_set);
    json_array(&json, "rules");
    for (size_t i = 0; i < check->count; i++) {
        const struct rule_result *rule_result = &check->rule_results[i];
        json_object(&json, NULL);
        json_string(&json, "rule", rule_names[rule_result->rule]);
        json_string(&json, "value", value_of(&out->arena, check->rules, rule_result));
        json_boolean(&json, "passed", rule_result->passed);
        json_string(&json, "message", message_of(&out->arena, check, rule_result));
        if (rule_result->rule == RULE_MAX_MS)
            json_string(&json, "verdict", verdict_names[time_verdict(check)]);
        json_measured(&json, "modules", rule_result->modules, rule_result->count);
        json_causes(&json, "causes", &rule_result->causes);
        json_end(&json);
    }
    json_end(&json);
    json_strings(&json, "notes", check->notes.items, check->notes.count);
    json_end(&json);
}
