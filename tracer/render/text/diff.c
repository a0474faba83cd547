#include "render/text/commands.h"

#include <string.h>
#include <sys/param.h>

#include "base/table.h"
#include "render/text/bodies.h"
#include "render/text/parts.h"

enum {
    DEFAULT_ROWS = 5
};

static const char *words_change(struct arena *arena, int64_t change_ns)
{
    return arena_printf(arena, "%+.1f ms", (double)change_ns / 1e6);
}

static void print_total(struct output *out, const struct change *total)
{
    static const enum style styles[] = {[SHIFT_UNKNOWN] = STYLE_HEADING,
                                        [SHIFT_NOISE] = STYLE_HEADING,
                                        [SHIFT_SLOWER] = STYLE_ERROR,
                                        [SHIFT_FASTER] = STYLE_GOOD};
    enum style style = styles[total->verdict];
    const char *noise = words_time(&out->arena, total->noise_ns);
    print(out, style, "%s", words_change(&out->arena, total->change_ns));
    if (total->old.median_ns)
        print(out, style, " (%+.0f%%)", 100 * total->share);
    if (total->verdict == SHIFT_UNKNOWN)
        print_line(out, STYLE_PLAIN,
                   ", which may be noise: record both with 'run --repeat %d' or more to tell",
                   LEAST_RUNS_FOR_NOISE);
    else if (total->verdict == SHIFT_NOISE)
        print_line(out, STYLE_PLAIN, ", which is within the noise of %s", noise);
    else
        print_line(out, STYLE_PLAIN, ": %s, by more than the noise of %s",
                   shift_names[total->verdict], noise);
}

static void print_side(struct output *out, const char *title, enum style style,
                       const struct run_set *run_set, const struct one_sided *side, size_t rows)
{
    if (!side->count)
        return;
    print_newline(out);
    print_line(out, style, "%s: %s, %s", title, words_count(&out->arena, side->count, "module"),
               words_time(&out->arena, side->self_ns));
    print_causes(out, run_set, &side->causes, rows);
}

static void print_changes(struct output *out, const char *heading, const struct changes *changes,
                          size_t rows)
{
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{.heading = "change"},
                                      {.heading = "old"},
                                      {.heading = "new"},
                                      {heading, true, STYLE_NAME}}};
    size_t notable = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        if (change->notable && notable++ < rows)
            table_add(&table,
                      (struct row){{words_change(arena, change->change_ns),
                                    words_time(arena, change->old.median_ns),
                                    words_time(arena, change->new.median_ns), change->name}});
    }
    if (notable)
        print_newline(out);
    table_print(out, &table, notable);
}

static void print_line_changes(struct output *out, const struct diff *diff, size_t rows)
{
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{.heading = "change"},
                                      {.heading = "old"},
                                      {.heading = "new"},
                                      {"statement", true, STYLE_NAME},
                                      {"", true, STYLE_PLAIN}}};
    size_t notable = 0;
    for (size_t i = 0; i < diff->line_count; i++) {
        const struct line_change *line = &diff->lines[i];
        const struct change *change = &line->change;
        if (change->notable && notable++ < rows)
            table_add(
                &table,
                (struct row){{words_change(arena, change->change_ns),
                              line->old_line ? words_time(arena, change->old.median_ns) : "none",
                              line->new_line ? words_time(arena, change->new.median_ns) : "gone",
                              change->name, words_body_line(arena, line->source, line->callee)}});
    }
    if (notable)
        print_newline(out);
    table_print(out, &table, notable);
}

static const char *words_role_side(struct arena *arena, struct per_process figures)
{
    if (figures.count < 2)
        return figures.count ? words_time(arena, figures.p50_ns) : "none traced";
    return arena_printf(arena, "%s, p95 %s, of %zu", words_time(arena, figures.p50_ns),
                        words_time(arena, figures.p95_ns), figures.count);
}

static void print_roles(struct output *out, const struct diff *diff)
{
    static const char *const remarks[] = {[SHIFT_UNKNOWN] = "may be noise",
                                          [SHIFT_NOISE] = "within the noise",
                                          [SHIFT_SLOWER] = "slower",
                                          [SHIFT_FASTER] = "faster"};
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{"role", true, STYLE_NAME},
                                      {"old", true, STYLE_PLAIN},
                                      {"new", true, STYLE_PLAIN},
                                      {.heading = "change"},
                                      {NULL, true, STYLE_DIM}}};
    for (const struct role_change *role = diff->roles; role < diff->roles + diff->role_count;
         role++)
        table_add(&table, (struct row){{role->name, words_role_side(arena, role->old),
                                        words_role_side(arena, role->new),
                                        words_change(arena, role->total.change_ns),
                                        remarks[role->total.verdict]}});
    print_line(out, STYLE_HEADING, "Median import time per process");
    table_print(out, &table, 0);
    print_heading(out, "Total, with like processes counted once");
}

static void print_comparison(struct output *out, const struct diff *diff, size_t rows)
{
    if (diff->alike)
        print_total(out, &diff->total);
    else
        print_line(out, STYLE_PLAIN,
                   "The number of processes differs, so the sums are not compared.");
    if (!diff->added.count && !diff->removed.count)
        print_line(out, STYLE_GOOD, "The same modules load in both.");
    print_side(out, "Added", STYLE_ERROR, diff->new, &diff->added, rows);
    print_side(out, "Removed", STYLE_GOOD, diff->old, &diff->removed, rows);
    print_changes(out, "self time of package", &diff->packages, rows);
    if (!diff->many_processes)
        print_changes(out, "self time of module", &diff->modules, rows);
    for (size_t i = 0; diff->many_processes && i < diff->role_count; i++)
        print_changes(out,
                      arena_printf(&out->arena, "self time of module, per %s", diff->roles[i].name),
                      &diff->roles[i].modules, rows);
    print_line_changes(out, diff, rows);
    print_changes(out, "callee", &diff->callees, rows);
}

/* A module that one side lacks may only not have been reached. */
static void print_what_ran(struct output *out, const struct diff *diff, size_t rows)
{
    print_line(out, STYLE_WARNING, "The times are not compared: mend what is said above first.");
    print_side(out, "Seen only in the new trace", STYLE_HEADING, diff->new, &diff->added, rows);
    print_side(out, "Seen only in the old trace", STYLE_HEADING, diff->old, &diff->removed, rows);
}

void print_diff(struct output *out, const struct diff *diff, size_t rows)
{
    rows = rows ? rows : DEFAULT_ROWS;
    const struct run_set *sides[] = {diff->old, diff->new};
    int width = (int)MAX(strlen(diff->old->path), strlen(diff->new->path));
    print_alerts(out, &diff->alerts);
    if (diff->comparable && diff->many_processes)
        print_roles(out, diff);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        print(out, STYLE_NAME, "%-*s", width, sides[i]->path);
        print_line(out, STYLE_PLAIN, "  %s", words_run_set(&out->arena, sides[i]));
    }
    (diff->comparable ? print_comparison : print_what_ran)(out, diff, rows);
    print_notes(out, &diff->notes);
}
