#include "render/text/fleet.h"

#include "analysis/describe.h"
#include "base/table.h"

enum {
    SUMMARY_ROWS = 5,
    MOST_LABELS = 8
};

void print_labels(struct output *out, const struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->label_count && i < MOST_LABELS; i++)
        print(out, STYLE_DIM, "%s%s", i ? ", " : "Labels: ", fleet->labels[i]);
    if (fleet->label_count > MOST_LABELS)
        print(out, STYLE_DIM, " and %zu more", fleet->label_count - MOST_LABELS);
    if (fleet->label_count)
        print_newline(out);
}

void print_late(struct output *out, struct late_import *const *late, size_t count, size_t rows)
{
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{.heading = "median"},
                                      {.heading = "p95"},
                                      {.heading = "modules"},
                                      {"paid by", true, STYLE_PLAIN},
                                      {"where", true, STYLE_NAME},
                                      {"statement", true, STYLE_PLAIN}}};
    for (size_t i = 0; i < count && i < rows; i++) {
        const struct span *span = late[i]->span;
        struct per_process figures = late[i]->per_process;
        const char *what = span->category == CATEGORY_IMPORT
                               ? words_statement(arena, span)
                               : arena_printf(arena, "runs %s", span->name);
        table_add(&table, (struct row){{
                              words_time(arena, figures.p50_ns),
                              figures.count > 1 ? words_time(arena, figures.p95_ns) : NULL,
                              words_count(arena, (int64_t)late[i]->most_modules, ""),
                              late[i]->paid_by,
                              place_of_span(arena, span),
                              arena_printf(arena, "%s%s", what,
                                           late[i]->before_ready ? "  [before ready]" : ""),
                          }});
    }
    table_print(out, &table, count);
}

size_t section_late(struct output *out, const struct report *report, size_t rows)
{
    const struct fleet *fleet = &report->answer->overview.analysis->fleet;
    print_late(out, fleet->late, fleet->late_count, rows);
    if (fleet->late_count && report->path)
        print_line(out, STYLE_DIM, "  To load them ahead of time: importtrace preload %s",
                   words_shell_quoted(&out->arena, report->path));
    if (!fleet->start_up_ends)
        print_line(out, STYLE_DIM, "  To end start-up, call importtrace.mark(\"ready\").");
    return fleet->late_count;
}

size_t section_roles(struct output *out, const struct report *report, size_t rows)
{
    const struct fleet *fleet = &report->answer->overview.analysis->fleet;
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{.heading = "median"},
                                      {.heading = "p95"},
                                      {.heading = "median late"},
                                      {.heading = "processes"},
                                      {"role", true, STYLE_NAME}}};
    size_t count = report->answer->role_count;
    for (size_t i = 0; i < count && i < rows; i++) {
        const struct role_row *role = &report->answer->roles[i];
        table_add(&table, (struct row){{
                              words_time(arena, role->total.p50_ns),
                              words_time(arena, role->total.p95_ns),
                              fleet->late_count ? words_time(arena, role->late.p50_ns) : NULL,
                              words_count(arena, (int64_t)role->total.count, ""),
                              role->name,
                          }});
    }
    table_print(out, &table, count);
    if (fleet->untraced_forks)
        print_line(out, STYLE_DIM,
                   "  Not counted: %s with no trace. One that imports nothing leaves none.",
                   words_count(arena, (int64_t)fleet->untraced_forks, "fork"));
    return count;
}

void print_fleet(struct output *out, const struct report *report)
{
    if (report->answer->process_count > 1) {
        print_heading(out, "Import time per process");
        section_roles(out, report, PROCESS_ROLE_COUNT);
    }
    if (report->answer->overview.analysis->fleet.late_count) {
        print_heading(out, "Late imports");
        section_late(out, report, report->top ? report->top : SUMMARY_ROWS);
    }
}
