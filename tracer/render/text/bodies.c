#include "render/text/bodies.h"

#include <inttypes.h>

#include "base/table.h"
#include "base/words.h"

const char *words_body_line(struct arena *arena, const char *source, const char *callee)
{
    return source ? source : callee ? arena_printf(arena, "(mostly in %s)", callee) : "";
}

static struct table line_table(void)
{
    return (struct table){
        .columns = {{.heading = "self"}, {"statement", true, STYLE_NAME}, {"", true, STYLE_PLAIN}}};
}

static struct row line_row(struct arena *arena, const struct line_row *row)
{
    const struct body_line *line = row->line;
    return (struct row){{words_time(arena, line->self_ns), row->place,
                         words_body_line(arena, line->source, row->main_callee)}};
}

static struct table callee_table(void)
{
    return (struct table){.columns = {{.heading = "self"},
                                      {.heading = "calls"},
                                      {.heading = "modules"},
                                      {"callee", true, STYLE_NAME}}};
}

static struct row callee_row(struct arena *arena, const struct callee *callee, bool with_modules)
{
    return (struct row){
        {words_time(arena, callee->self_ns), arena_printf(arena, "%" PRId64, callee->count),
         with_modules ? arena_printf(arena, "%zu", callee->module_count) : NULL, callee->name}};
}

static size_t print_switch(struct output *out)
{
    print_line(out, STYLE_DIM, "  none recorded: that takes 'importtrace run --lines'");
    return 1;
}

size_t section_lines(struct output *out, const struct report *report, size_t rows)
{
    const struct lines_answer *lines = &report->answer->lines;
    if (!lines->recorded)
        return print_switch(out);
    struct table table = line_table();
    for (size_t i = 0; i < lines->line_count && i < rows; i++)
        table_add(&table, line_row(&out->arena, &lines->lines[i]));
    table_print(out, &table, report->sections ? lines->line_count : 0);
    return lines->line_count;
}

size_t section_callees(struct output *out, const struct report *report, size_t rows)
{
    const struct lines_answer *lines = &report->answer->lines;
    if (!lines->recorded)
        return print_switch(out);
    struct table table = callee_table();
    for (size_t i = 0; i < lines->callee_count && i < rows; i++)
        table_add(&table, callee_row(&out->arena, lines->callees[i], true));
    table_print(out, &table, report->sections ? lines->callee_count : 0);
    return lines->callee_count;
}

static void print_hint(struct output *out, const char *hint)
{
    if (hint) {
        print_newline(out);
        print_wrapped(out, STYLE_PLAIN, "", hint);
    }
}

void print_bodies(struct output *out, const struct report *report, size_t rows)
{
    const struct lines_answer *lines = &report->answer->lines;
    if (lines->line_count) {
        print_newline(out);
        section_lines(out, report, rows);
    }
    if (lines->callee_count) {
        print_newline(out);
        section_callees(out, report, rows);
    }
    print_hint(out, lines->hint);
}

void print_body(struct output *out, const struct lines_answer *lines, const struct module *module,
                size_t rows)
{
    struct arena *arena = &out->arena;
    print_hint(out, lines->hint);
    if (!lines->line_count)
        return;
    print_heading(out, "Its body takes %s", words_time(arena, module->phase_ns[PHASE_BODY]));
    struct table table = line_table();
    size_t shown = 0;
    for (; shown < lines->line_count && shown < rows &&
           lines->lines[shown].line->self_ns >= LEAST_SHOWN_LINE_NS;
         shown++)
        table_add(&table, line_row(arena, &lines->lines[shown]));
    if (shown < lines->line_count)
        table_add(&table, (struct row){{words_time(arena, lines->lines[shown].from_here_ns),
                                        arena_printf(arena, "%zu %s", lines->line_count - shown,
                                                     shown ? "more" : "in all"),
                                        ""}});
    if (lines->unsplit_count)
        table_add(&table,
                  (struct row){{words_time(arena, lines->unsplit->time_ns), "not split", ""}});
    table_print(out, &table, 0);

    table = callee_table();
    for (size_t i = 0;
         i < lines->callee_count && i < rows && lines->callees[i]->self_ns >= LEAST_SHOWN_LINE_NS;
         i++)
        table_add(&table, callee_row(arena, lines->callees[i], false));
    if (table.row_count)
        print_newline(out);
    table_print(out, &table, 0);
}
