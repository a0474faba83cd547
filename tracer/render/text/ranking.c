#include "render/text/commands.h"

#include "base/table.h"
#include "render/remaining.h"
#include "render/text/parts.h"
#include "render/text/plan.h"
#include "render/text/sections.h"
#include "render/text/uses.h"

enum {
    REMAINING_ROWS = 5
};

static void print_part(struct output *out, const char *title, const struct saving *items,
                       size_t count, size_t total)
{
    print_heading(out, "%s", title);
    print_savings(out, items, count, total, SIZE_MAX);
    print_reasons(out, items, count);
}

static void print_fix_command(struct output *out, const struct savings_answer *answer)
{
    if (!answer->fix.text)
        return;
    print_heading(out, "For a checked patch of your code, run this in %s",
                  answer->folder ?: "the folder of the traced command");
    print_line(out, STYLE_PLAIN, "  %s", answer->fix.text);
    for (size_t i = 0; i < answer->fix.note_count; i++)
        print_wrapped(out, STYLE_DIM, "  ", answer->fix.notes[i]);
}

void print_ranking(struct output *out, const struct savings_answer *answer, size_t rows)
{
    const struct analysis *analysis = answer->overview.analysis;
    const struct savings *savings = &answer->ranking;
    size_t own = answer->own_count;
    print_headline(out, &answer->overview);
    print_plan(out, &answer->plan, rows);
    print_fix_command(out, answer);
    if (own)
        print_part(out, "In your code", savings->items, own, answer->own_total);
    if (own < savings->count)
        print_part(out, "In libraries", savings->items + own, savings->count - own,
                   answer->library_total);
    print_remaining(out, answer->remaining,
                    answer->plan.step_count ? "What remains after the plan" : "What start-up costs",
                    rows < REMAINING_ROWS ? rows : REMAINING_ROWS);
    print_never_used(out, answer->never_used, rows);
    print_newline(out);
    if (savings->count) {
        print_wrapped(out, STYLE_DIM, "",
                      "Savings do not add up: give several --without to see a combination. "
                      "A statement marked [in f] is already inside f, and ran because f did.");
        print_verdict_limits(out, &answer->overview);
    } else if (answer->overview.is_log) {
        print_line(out, STYLE_PLAIN,
                   "An -X importtime log has no statements to rank. Try --without MODULE.");
    } else {
        print_line(out, STYLE_PLAIN,
                   "No import statement would save a module if it were deferred.");
    }
    print_notes(out, &analysis->notes);
}

void print_what_if(struct output *out, const struct what_if_answer *answer, size_t rows)
{
    const struct analysis *analysis = answer->overview.analysis;
    const struct saving *saving = answer->saving;
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{NULL, true, STYLE_NAME}, {.left_aligned = true}}};
    print_alerts(out, &analysis->evidence.alerts);
    print_line(out, STYLE_HEADING, "Without");
    for (size_t i = 0; i < answer->module_count; i++)
        table_add(&table, (struct row){{answer->modules[i]->name}});
    table_print(out, &table, 0);
    print_statements(out, saving->statements, saving->statement_count, SIZE_MAX);
    print_newline(out);
    print(out, STYLE_GOOD, "Saves %s", words_cost(arena, saving->saved));
    if (saving->self_ns)
        print(out, STYLE_PLAIN, ". They take %s of the %s of imports",
              words_time(arena, saving->self_ns), words_time(arena, analysis->profile.total_ns));
    if (saving->cumulative_ns / 1000000 > saving->saved.time_ns / 1000000)
        print(out, STYLE_PLAIN, ". By -X importtime you would expect %s",
              words_time(arena, saving->cumulative_ns));
    print_line(out, STYLE_PLAIN, ".");
    if (saving->judgement.statement)
        print_line(out, STYLE_PLAIN, "Verdict: %s; %s.", verdict_names[saving->judgement.verdict],
                   saving->judgement.reason);
    for (size_t i = 0; i < answer->kept_count; i++)
        print_line(out, STYLE_WARNING, "%s would still load: see 'importtrace why'.",
                   answer->kept[i]->name);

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
    print_verdict_limits(out, &answer->overview);
    print_notes(out, &analysis->notes);
}
