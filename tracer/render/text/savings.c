
#include <string.h>

#include "analysis/describe.h"
#include "base/table.h"
#include "render/text/parts.h"

enum {
    LONGEST_MARK = 60,
    LONGEST_NEEDED = 4
};

static const char *effects_mark(struct arena *arena, const struct saving *saving)
{
    const char *kinds = "";
    for (size_t i = 0; i < saving->effect_count && strlen(kinds) < LONGEST_MARK; i++) {
        const char *kind =
            arg_text_or(saving->effects[i]->args, KEY_KIND, saving->effects[i]->name);
        if (!strstr(kinds, kind))
            kinds = arena_printf(arena, "%s%s%s", kinds, *kinds ? ", " : "", kind);
    }
    return arena_printf(arena, "  [side effect: %s]", kinds);
}

static const char *statement_cell(struct arena *arena, const struct saving *saving, size_t index)
{
    return arena_printf(arena, "%s%s", words_statement(arena, saving->statements[index]->span),
                        saving->effect_count && index == 0 ? effects_mark(arena, saving) : "");
}

void print_savings(struct output *out, const struct saving *items, size_t count, size_t available,
                   size_t longest)
{
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{"saves", false, STYLE_GOOD},
                                      {"modules", false, STYLE_PLAIN},
                                      {"memory", false, STYLE_PLAIN},
                                      {"cumulative", false, STYLE_DIM},
                                      {"verdict", true, STYLE_PLAIN},
                                      {"where", true, STYLE_NAME},
                                      {"statement", true, STYLE_PLAIN}}};
    for (size_t index = 0; index < count; index++) {
        const struct saving *saving = &items[index];
        table_add(&table,
                  (struct row){{
                      words_time(arena, saving->saved.time_ns),
                      words_count(arena, saving->saved.modules, ""),
                      saving->saved.memory_kb ? words_memory(arena, saving->saved.memory_kb) : NULL,
                      words_time(arena, saving->cumulative_ns),
                      verdict_names[saving->judgement.verdict],
                      place_of_span(arena, saving->statements[0]->span),
                      statement_cell(arena, saving, 0),
                  }});
        /* Nobody will edit a group that is needed. */
        bool needed = saving->judgement.verdict == VERDICT_NEEDED;
        if (saving->statement_count > (needed ? LONGEST_NEEDED : longest)) {
            table_add(&table,
                      (struct row){{[4] = "along with",
                                    arena_printf(arena, "%zu more", saving->statement_count - 1)}});
            continue;
        }
        for (size_t i = 1; i < saving->statement_count; i++)
            table_add(&table, (struct row){{[4] = "along with",
                                            place_of_span(arena, saving->statements[i]->span),
                                            statement_cell(arena, saving, i)}});
    }
    table_print(out, &table, table.row_count + available - count);
}
