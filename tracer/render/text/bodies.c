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

static struct row line_row(struct arena *arena, const struct body_line *line)
{
    return (struct row){{words_time(arena, line->self_ns), body_line_place(arena, line),
                         words_body_line(arena, line->source, body_line_main_callee(line))}};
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
    const struct bodies *bodies = &report->analysis->bodies;
    if (!bodies->recorded)
        return print_switch(out);
    struct table table = line_table();
    for (size_t i = 0; i < bodies->line_count && i < rows; i++)
        table_add(&table, line_row(&out->arena, bodies->lines[i]));
    table_print(out, &table, report->sections ? bodies->line_count : 0);
    return bodies->line_count;
}

size_t section_callees(struct output *out, const struct report *report, size_t rows)
{
    const struct bodies *bodies = &report->analysis->bodies;
    if (!bodies->recorded)
        return print_switch(out);
    struct table table = callee_table();
    for (size_t i = 0; i < bodies->callee_count && i < rows; i++)
        table_add(&table, callee_row(&out->arena, bodies->callees[i], true));
    table_print(out, &table, report->sections ? bodies->callee_count : 0);
    return bodies->callee_count;
}

static void print_hint(struct output *out, const struct analysis *analysis,
                       const struct module *module)
{
    const char *hint = bodies_hint(&out->arena, &analysis->bodies, &analysis->profile, module);
    if (hint) {
        print_newline(out);
        print_wrapped(out, STYLE_PLAIN, "", hint);
    }
}

void print_bodies(struct output *out, const struct report *report, size_t rows)
{
    const struct bodies *bodies = &report->analysis->bodies;
    if (bodies->line_count) {
        print_newline(out);
        section_lines(out, report, rows);
    }
    if (bodies->callee_count) {
        print_newline(out);
        section_callees(out, report, rows);
    }
    print_hint(out, report->analysis, NULL);
}

void print_body(struct output *out, const struct analysis *analysis, const struct module *module,
                size_t rows)
{
    struct arena *arena = &out->arena;
    struct body_view view = bodies_of_module(arena, &analysis->bodies, module);
    print_hint(out, analysis, module);
    if (!view.line_count)
        return;
    print_heading(out, "Its body takes %s", words_time(arena, module->phase_ns[PHASE_BODY]));
    struct table table = line_table();
    int64_t rest_ns = module->phase_ns[PHASE_BODY] - analysis->bodies.unsplit_ns[module->index];
    size_t shown = 0;
    for (; shown < view.line_count && shown < rows &&
           view.lines[shown].self_ns >= LEAST_SHOWN_LINE_NS;
         shown++) {
        table_add(&table, line_row(arena, &view.lines[shown]));
        rest_ns -= view.lines[shown].self_ns;
    }
    if (shown < view.line_count)
        table_add(&table, (struct row){{words_time(arena, rest_ns),
                                        arena_printf(arena, "%zu %s", view.line_count - shown,
                                                     shown ? "more" : "in all"),
                                        ""}});
    if (analysis->bodies.unsplit_ns[module->index] > 0)
        table_add(&table,
                  (struct row){{words_time(arena, analysis->bodies.unsplit_ns[module->index]),
                                "not split", ""}});
    table_print(out, &table, 0);

    table = callee_table();
    for (size_t i = 0;
         i < view.callee_count && i < rows && view.callees[i].self_ns >= LEAST_SHOWN_LINE_NS; i++)
        table_add(&table, callee_row(arena, &view.callees[i], false));
    if (table.row_count)
        print_newline(out);
    table_print(out, &table, 0);
}
