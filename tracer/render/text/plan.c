#include "render/text/plan.h"

#include <sys/param.h>

#include "analysis/describe.h"
#include "base/table.h"

static const char *words_edit(struct arena *arena, const struct plan *plan,
                              const struct statement *statement)
{
    const struct plan_edit *edit = plan->edits[statement->index];
    const char *text = words_statement(arena, statement->span);
    for (size_t i = 0; edit->is_partial && i < edit->name_count; i++)
        text = arena_printf(arena, "%s%s%s%s", text, i ? ", " : "  [only ", edit->names[i],
                            i + 1 == edit->name_count ? "]" : "");
    return edit->with ? arena_printf(arena, "%s  [with %s]", text, edit->with) : text;
}

static void add_step(struct arena *arena, struct table *table, const struct plan *plan,
                     const struct plan_step *step, size_t rows)
{
    const struct saving *saving = &step->saving;
    for (size_t i = 0; i < MIN(saving->statement_count, rows); i++) {
        const struct span *span = saving->statements[i]->span;
        struct row row = {{[2] = "with",
                           place_of_span(arena, span),
                           words_edit(arena, plan, saving->statements[i])}};
        if (i == 0) {
            row.cells[0] = words_time(arena, saving->saved.time_ns);
            row.cells[1] = words_time(arena, step->total.time_ns);
            row.cells[2] = words_count(arena, saving->saved.modules, "");
            row.cells[5] = saving->effect_count ? "[side effect]" : NULL;
        }
        table_add(table, row);
    }
    if (saving->statement_count > rows)
        table_add(table,
                  (struct row){{[2] = "with",
                                arena_printf(arena, "%zu more", saving->statement_count - rows)}});
}

static void print_steps(struct output *out, const struct plan *plan, const char *title,
                        size_t start, size_t end, size_t rows)
{
    if (start == end)
        return;
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{"saves", false, STYLE_GOOD},
                                      {"so far", false, STYLE_GOOD},
                                      {"modules", false, STYLE_PLAIN},
                                      {"where", true, STYLE_NAME},
                                      {"statement", true, STYLE_PLAIN},
                                      {NULL, true, STYLE_WARNING}}};
    size_t shown = start + MIN(end - start, rows);
    for (size_t i = start; i < shown; i++)
        add_step(arena, &table, plan, &plan->steps[i], rows);
    print_heading(out, "%s", title);
    table_print(out, &table, 0);
    if (shown < end)
        print_line(out, STYLE_DIM, "  and %s, which bring it to %s",
                   words_count(arena, (int64_t)(end - shown), "smaller step"),
                   words_time(arena, plan->steps[end - 1].total.time_ns));
}

/* Without this, a saving that is larger than the whole import time would look like a mistake. */
static const char *words_parts(struct arena *arena, const struct saving *whole)
{
    return whole->saved.time_ns > whole->self_ns
               ? arena_printf(arena,
                              " Of that time, %s is garbage collection and clean-up at exit.",
                              words_time(arena, whole->saved.time_ns - whole->self_ns))
               : "";
}

void print_plan(struct output *out, const struct plan *plan, size_t rows)
{
    struct arena *arena = &out->arena;
    size_t own = plan->own_step_count;
    bool sure = plan->whole.judgement.verdict == VERDICT_DEFERRABLE;
    print_steps(out, plan, "The plan, in your code", 0, own, rows);
    print_steps(out, plan, own ? "Then in libraries" : "The plan, in libraries", own,
                plan->step_count, rows);
    if (plan->step_count)
        print_wrapped(
            out, STYLE_PLAIN, "",
            arena_printf(arena, "Deferring %s saves %s%s.%s%s",
                         words_count(arena, (int64_t)plan->whole.statement_count, "statement"),
                         sure ? "" : "up to ", words_cost(arena, plan->whole.saved),
                         words_parts(arena, &plan->whole),
                         sure ? ""
                              : " The trace cannot rule out that start-up uses some of them: "
                                "'importtrace fix' tries each, and keeps what works."));
}
