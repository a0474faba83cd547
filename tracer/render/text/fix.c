#include <string.h>

#include "base/table.h"
#include "base/words.h"
#include "render/fix.h"
#include "render/remaining.h"
#include "render/text/parts.h"

enum {
    MOST_EDITS = 20,
    MOST_NAMES = 3,
    MOST_COSTS = 6,
    MOST_ALSO_COSTS = 3
};

static bool same_statement(const struct fix_edit *a, const struct fix_edit *b)
{
    return a->line == b->line && strcmp(a->file, b->file) == 0 && strcmp(a->module, b->module) == 0;
}

static const char *words_kind(const char *kind)
{
    static const char *const words[][2] = {{"local", "into functions"},
                                           {"type_checking", "under TYPE_CHECKING"},
                                           {"getattr", "behind __getattr__"},
                                           {"helper", "bound on first use"},
                                           {"optional", "tried on first use"},
                                           {"object", "built on first use"},
                                           {"lazy", "marked lazy"},
                                           {"lazy_modules", "in __lazy_modules__"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(kind, words[i][0]) == 0)
            return words[i][1];
    return kind;
}

static void print_edits(struct output *out, const struct fix_result *result)
{
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{.left_aligned = true},
                                      {.left_aligned = true, .style = STYLE_NAME},
                                      {.left_aligned = true, .style = STYLE_DIM}}};
    size_t statements = 0, files = 0;
    for (size_t i = 0; i < result->edit_count; i++) {
        const struct fix_edit *edit = &result->edits[i];
        files += !i || strcmp(edit->file, edit[-1].file) != 0;
        if ((i && same_statement(edit, edit - 1)) || statements++ >= MOST_EDITS)
            continue;
        const char *site = arena_printf(arena, "%s:%lld", edit->file, (long long)edit->line);
        table_add(&table, (struct row){{site, edit->module, words_kind(edit->kind)}});
    }
    print_heading(out, "Deferred: %s in %s", words_count(arena, (int64_t)statements, "import"),
                  words_count(arena, (int64_t)files, "file"));
    table_print(out, &table, statements);
}

static void print_helpers(struct output *out, const struct fix_result *result)
{
    if (!result->helper_count)
        return;
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{.left_aligned = true},
                                      {.left_aligned = true, .style = STYLE_NAME},
                                      {.left_aligned = true, .style = STYLE_DIM}}};
    for (size_t i = 0; i < result->helper_count && i < MOST_EDITS; i++) {
        const struct fix_helper *helper = &result->helpers[i];
        const char *names =
            helper->name_count <= MOST_NAMES
                ? words_list(arena, helper->names, helper->name_count, "and")
                : arena_printf(arena, "%s and %zu more", helper->names[0], helper->name_count - 1);
        table_add(&table, (struct row){{helper->file, names, helper->reason}});
    }
    print_heading(out, "These need a helper, since other code takes them from the module");
    table_print(out, &table, result->helper_count);
}

static void print_checks(struct output *out, const struct fix_result *result, bool passed)
{
    print_heading(out, passed ? "Checked" : "Not checked");
    for (size_t i = 0; i < result->check_count; i++)
        if (result->checks[i].passed == passed)
            print_wrapped(out, STYLE_PLAIN, "  - ", result->checks[i].detail);
}

static struct row row_of(struct arena *arena, const char *side, const struct fix_times *times)
{
    return (struct row){{side, words_time(arena, times->median_ns),
                         arena_printf(arena, "%s to %s", words_time(arena, times->least_ns),
                                      words_time(arena, times->most_ns)),
                         words_time(arena, times->cpu_ns),
                         arena_printf(arena, "%zu", times->modules)}};
}

static void print_times(struct output *out, const struct fix_result *result)
{
    struct arena *arena = &out->arena;
    if (result->command)
        print_heading(out, "Also `%s`: medians of %zu runs each", result->command, result->runs);
    else
        print_heading(out, "Medians of %zu warm runs each, taken in turn", result->runs);
    struct table table = {.columns = {{.heading = "", .left_aligned = true},
                                      {.heading = "time"},
                                      {.heading = "range", .style = STYLE_DIM},
                                      {.heading = "CPU"},
                                      {.heading = "modules"}}};
    table_add(&table, row_of(arena, "before", &result->before));
    table_add(&table, row_of(arena, "after", &result->after));
    table_print(out, &table, 2);
    int64_t saved_ns = result->before.median_ns - result->after.median_ns;
    if (result->faster)
        print_line(out, STYLE_GOOD, "It takes %s less (%.0f%%).", words_time(arena, saved_ns),
                   100.0 * (double)saved_ns / (double)result->before.median_ns);
    else if (!result->deferred.time_ns)
        print_line(out, STYLE_WARNING, "These runs show no gain beyond noise.");
    else
        print_line(
            out, STYLE_WARNING,
            "These runs show no gain beyond noise. In the traces, what was deferred took %s.",
            words_time(arena, result->deferred.time_ns));
}

static void print_exit_gain(struct output *out, const struct fix_result *result)
{
    const struct fix_fast_exit *fast_exit = &result->fast_exit;
    int64_t saved_ns = fast_exit->before.median_ns - fast_exit->after.median_ns;
    print(out, STYLE_PLAIN, "  ");
    if (result->command)
        print(out, STYLE_PLAIN, "`%s`: ", result->command);
    print_line(out, fast_exit->faster ? STYLE_GOOD : STYLE_DIM, "%s without it and %s with it: %s.",
               words_time(&out->arena, fast_exit->before.median_ns),
               words_time(&out->arena, fast_exit->after.median_ns),
               fast_exit->faster
                   ? arena_printf(&out->arena, "%.0f%% less",
                                  100.0 * (double)saved_ns / (double)fast_exit->before.median_ns)
                   : "no gain beyond noise");
}

static void print_fast_exit(struct output *out, const struct fix_result *result)
{
    const struct fix_fast_exit *fast_exit = &result->fast_exit;
    if (fast_exit->refusal) {
        print_heading(out, "--fast-exit %s",
                      fast_exit->is_wanted ? "was refused" : "is not offered");
        print_wrapped(out, fast_exit->is_wanted ? STYLE_WARNING : STYLE_DIM, "  ",
                      fast_exit->refusal);
        return;
    }
    print_heading(out, "--fast-exit %s %s to skip garbage collections at start%s",
                  fast_exit->is_made ? "edits" : "would edit", fast_exit->file,
                  fast_exit->is_start_only ? "" : " and exit");
    print(out, STYLE_PLAIN, "  It applies only to");
    for (size_t i = 0; i < fast_exit->command_count; i++)
        print(out, STYLE_PLAIN, "%s `%s`",
              !i                                 ? ""
              : i + 1 < fast_exit->command_count ? ","
                                                 : " and",
              fast_exit->commands[i]);
    print_line(out, STYLE_PLAIN, ".");
    if (fast_exit->is_start_only)
        print_line(out, STYLE_DIM, "  The exit is left as it is, since --until does not show it.");
    print_exit_gain(out, result);
    for (size_t i = 0; i < result->also_count; i++)
        print_exit_gain(out, result->also[i]);
}

static void print_next_steps(struct output *out, const struct fix_result *result)
{
    if (result->most_modules) {
        print_heading(out, "To keep the gain, check a trace in CI");
        print(out, STYLE_PLAIN, "  importtrace check trace/");
        for (size_t i = 0; i < result->forbidden_count; i++)
            print(out, STYLE_PLAIN, " --forbid %s",
                  words_shell_quoted(&out->arena, result->forbidden[i]));
        print_line(out, STYLE_PLAIN, " --max-modules %zu", result->most_modules);
    }
    print_newline(out);
    if (result->written)
        print_line(out, STYLE_GOOD, "Wrote %s.",
                   words_count(&out->arena, (int64_t)result->file_count, "file"));
    else if (result->patch_path)
        print_line(out, STYLE_PLAIN, "No file was changed. Apply the patch with: patch -p1 < %s",
                   words_shell_quoted(&out->arena, result->patch_path));
    else
        print_line(out, STYLE_PLAIN,
                   "No file was changed. Apply the patch with 'patch -p1', or pass --write.");
}

void print_fix(struct output *out, const struct fix_result *result)
{
    if (result->edit_count)
        print_edits(out, result);
    else
        print_heading(out, "No import is both safe and worthwhile to defer.");
    print_helpers(out, result);
    print_remaining(out, &result->remaining, "The largest costs that remain", MOST_COSTS);
    for (size_t i = 0; i < result->also_count; i++) {
        const struct fix_result *also = result->also[i];
        const char *heading =
            arena_printf(&out->arena, "The largest that remain in `%s`", also->command);
        print_remaining(
            out,
            &(struct remaining){.costs = also->remaining.costs, .count = also->remaining.count},
            heading, MOST_ALSO_COSTS);
    }
    if (result->file_count) {
        print_checks(out, result, true);
        print_checks(out, result, false);
        print_times(out, result);
        for (size_t i = 0; i < result->also_count; i++)
            print_times(out, result->also[i]);
    }
    print_fast_exit(out, result);
    if (result->file_count)
        print_next_steps(out, result);
    print_notes(out, &result->notes);
}
