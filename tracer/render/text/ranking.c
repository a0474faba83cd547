#include "render/text/commands.h"

#include <sys/param.h>

#include "base/table.h"
#include "render/text/parts.h"
#include "render/text/plan.h"
#include "render/text/sections.h"
#include "render/text/uses.h"

enum {
    DEFAULT_ROWS = 10
};

static size_t count_own(const struct savings *savings)
{
    size_t count = 0;
    while (count < savings->count && savings->items[count].own)
        count++;
    return count;
}

static void print_part(struct output *out, const struct analysis *analysis, struct savings *savings,
                       const char *title, size_t start, size_t end, size_t rows)
{
    if (start == end)
        return;
    print_heading(out, "%s", title);
    size_t count = MIN(end - start, rows);
    for (size_t i = start; i < start + count; i++)
        saving_describe(analysis, savings, &savings->items[i]);
    print_savings(out, savings->items + start, count, end - start, SIZE_MAX);
    print_reasons(out, savings->items + start, count);
}

void print_ranking(struct output *out, const struct analysis *analysis, struct savings *savings,
                   size_t rows)
{
    rows = rows ? rows : DEFAULT_ROWS;
    size_t own = count_own(savings);
    print_headline(out, analysis);
    print_plan(out, analysis, rows);
    print_part(out, analysis, savings, "In your code", 0, own, rows);
    print_part(out, analysis, savings, "In libraries", own, savings->count, rows);
    print_never_used(out, analysis, rows);
    print_newline(out);
    if (savings->count) {
        print_wrapped(out, STYLE_DIM, "",
                      "Savings do not add up: give several --without to see a combination. "
                      "A statement marked [in f] is already inside f, and ran because f did.");
        print_verdict_limits(out, analysis);
    } else if (analysis_is_log(analysis)) {
        print_line(out, STYLE_PLAIN,
                   "An -X importtime log has no statements to rank. Try --without MODULE.");
    } else {
        print_line(out, STYLE_PLAIN,
                   "No import statement would save a module if it were deferred.");
    }
    print_notes(out, &analysis->notes);
}

/* The surprise in a what-if is usually a module that stays. */
static void print_kept(struct output *out, const struct analysis *analysis,
                       const struct saving *saving)
{
    const struct module *kept;
    for (size_t i = 0; i < saving->statement_count; i++)
        if ((kept = saving_leaves_loaded(analysis, saving, i)))
            print_line(out, STYLE_WARNING, "%s would still load: see 'importtrace why'.",
                       kept->name);
}

void print_what_if(struct output *out, const struct analysis *analysis,
                   const struct module *const *modules, size_t module_count,
                   const struct saving *saving, size_t rows)
{
    rows = rows ? rows : DEFAULT_ROWS;
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{NULL, true, STYLE_NAME}, {.left_aligned = true}}};
    print_alerts(out, &analysis->evidence.alerts);
    print_line(out, STYLE_HEADING, "Without");
    for (size_t i = 0; i < module_count; i++)
        table_add(&table, (struct row){{modules[i]->name}});
    table_print(out, &table, 0);
    print_statements(out, saving->statements, saving->statement_count, SIZE_MAX);
    print_newline(out);
    print(out, STYLE_GOOD, "Saves %s", words_cost(arena, saving->saved));
    print_line(out, STYLE_PLAIN, ", out of %s. Cumulative time would promise %s.",
               words_time(arena, analysis->profile.total_ns),
               words_time(arena, saving->cumulative_ns));
    if (saving->judgement.statement)
        print_line(out, STYLE_PLAIN, "Verdict: %s; %s.", verdict_names[saving->judgement.verdict],
                   saving->judgement.reason);
    print_kept(out, analysis, saving);

    table =
        (struct table){.columns = {{.heading = "self"}, {"no longer loaded", true, STYLE_NAME}}};
    for (size_t i = 0; i < saving->module_count && i < rows; i++)
        table_add(&table, (struct row){{words_time(arena, saving->modules[i]->self_ns),
                                        saving->modules[i]->name}});
    if (saving->module_count)
        print_newline(out);
    table_print(out, &table, saving->module_count);

    table = (struct table){.columns = {{"where", true, STYLE_NAME},
                                       {"side effect that would move", true, STYLE_WARNING}}};
    for (size_t i = 0; i < saving->effect_count && i < rows; i++)
        table_add(&table, (struct row){{place_of_span(arena, saving->effects[i]),
                                        words_effect(arena, saving->effects[i])}});
    if (saving->effect_count)
        print_newline(out);
    table_print(out, &table, saving->effect_count);
    print_newline(out);
    print_verdict_limits(out, analysis);
    print_notes(out, &analysis->notes);
}
