#include "render/text/commands.h"

#include "render/text/fleet.h"
#include "render/text/parts.h"

enum {
    CULPRIT_ROWS = 10,
    PACKAGE_ROWS = 3
};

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
    else if (rule_result->late_count)
        print_line(out, STYLE_DIM, "  To load them ahead of time: importtrace preload %s", trace);
    else if (rule_result->rule == RULE_MAX_MODULES || rule_result->rule == RULE_MAX_MS)
        print_line(out, STYLE_DIM, "  For what to defer: importtrace savings %s", trace);
}

static void print_rule_result(struct output *out, const struct check *check,
                              const struct rule_result *rule_result, size_t rows)
{
    const char *value = rule_result->value;
    print(out, rule_result->passed ? STYLE_GOOD : STYLE_ERROR, "%-8s",
          rule_result->passed ? "ok" : "FAILED");
    print_line(out, STYLE_PLAIN, "%s%s%s: %s", rule_names[rule_result->rule], value ? " " : "",
               value ? value : "", rule_result->message);
    if (rule_result->passed)
        return;
    if (!rows)
        rows = rule_result->count || rule_result->late_count ? CULPRIT_ROWS : PACKAGE_ROWS;
    print_causes(out, check->run_set, &rule_result->causes, rows);
    print_late(out, rule_result->late, rule_result->late_count, rows);
    print_advice(out, check, rule_result);
}

void print_check(struct output *out, const struct check *check, size_t rows)
{
    print_alerts(out, &check->run_set->alerts);
    print(out, STYLE_NAME, "%s", check->run_set->path);
    print_line(out, STYLE_PLAIN, "  %s", words_run_set(&out->arena, check->run_set));
    for (size_t i = 0; i < check->count; i++) {
        if (!i || !check->rule_results[i].passed || !check->rule_results[i - 1].passed)
            print_newline(out);
        print_rule_result(out, check, &check->rule_results[i], rows);
    }
    print_notes(out, &check->notes);
    if (check->failures) {
        print_newline(out);
        print_line(out, STYLE_ERROR, "%zu of %s failed", check->failures,
                   words_count(&out->arena, check->count, "rule"));
    }
}
