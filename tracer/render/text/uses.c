#include "render/text/uses.h"

#include <string.h>

#include "analysis/describe.h"
#include "base/table.h"

static bool is_repeated(const struct saving *items, size_t index)
{
    const struct judgement *own = &items[index].judgement;
    for (size_t i = 0; i < index; i++)
        if (items[i].judgement.statement == own->statement &&
            strcmp(items[i].judgement.reason, own->reason) == 0)
            return true;
    return false;
}

void print_reasons(struct output *out, const struct saving *items, size_t count)
{
    struct table table = {.columns = {{NULL, true, STYLE_DIM}, {NULL, true, STYLE_DIM}}};
    for (size_t i = 0; i < count; i++) {
        const struct judgement *judgement = &items[i].judgement;
        if (judgement->statement && !is_repeated(items, i))
            table_add(&table, (struct row){{place_of_span(&out->arena, judgement->statement->span),
                                            judgement->reason}});
    }
    if (table.row_count)
        print_newline(out);
    table_print(out, &table, 0);
}

void print_never_used(struct output *out, const struct never_used *never_used, size_t rows)
{
    if (!never_used)
        return;
    struct arena *arena = &out->arena;
    print_newline(out);
    print(out, STYLE_HEADING, "Loaded but never used");
    if (!never_used->module_count) {
        print_line(out, STYLE_PLAIN, "  nothing");
        return;
    }
    print(out, STYLE_GOOD, "  %s", words_cost(arena, never_used->cost));
    print_line(out, STYLE_DIM, "  the most that deferring can win");
    struct table table = {.columns = {{"self", false, STYLE_GOOD},
                                      {"modules", false, STYLE_PLAIN},
                                      {"package", true, STYLE_NAME},
                                      {"costliest", true, STYLE_PLAIN}}};
    for (size_t i = 0; i < never_used->package_count && i < rows; i++) {
        const struct unused_package *part = &never_used->packages[i];
        table_add(&table, (struct row){{words_time(arena, part->cost.time_ns),
                                        arena_printf(arena, "%zu of %zu", part->cost.modules,
                                                     part->costliest->package->self.modules),
                                        part->costliest->package->name, part->costliest->name}});
    }
    table_print(out, &table, never_used->package_count);
}

void print_verdict_limits(struct output *out, const struct overview *overview)
{
    print_wrapped(out, STYLE_DIM, "",
                  overview->has_uses
                      ? "Verdicts hold for this run: other arguments may use other names. An "
                        "import that registers something may be needed though nothing uses its "
                        "name, so run your tests."
                      : "Verdicts hold for this run: other arguments may use other names. "
                        "'importtrace fix' settles what is unknown in your code, and "
                        "'importtrace run --uses' gives verdicts in libraries too.");
}
