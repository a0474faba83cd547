#include "analysis/uses/reading.h"

#include "analysis/plan/plan.h"
#include "analysis/uses/index.h"

enum {
    MOST_FILES = 200 /* in one reading; a file takes about 20 ms */
};

void uses_set_reader(const struct analysis *analysis, source_reader *reader)
{
    uses_of(analysis)->reader = reader;
}

void uses_add_source(const struct analysis *analysis, const struct statement *statement,
                     struct source_reading reading)
{
    struct uses *uses = uses_of(analysis);
    reading.reason = arena_printf(uses->arena, "%s", reading.reason);
    uses->of_statement[statement->index].source = reading;
}

void uses_read_source(const struct analysis *analysis, const struct statement *const *statements,
                      size_t count)
{
    const struct statement **wanted = NULL;
    size_t wanted_count = 0;
    struct lookup files = {0};
    for (size_t i = 0; i < count; i++) {
        struct lookup_key file = lookup_key_of(statements[i]->file);
        if (uses_wants_source(analysis, statements[i]) &&
            (files.count < MOST_FILES || lookup_get(&files, file))) {
            lookup_put(&files, file, &files);
            APPEND(wanted, wanted_count, statements[i]);
        }
    }
    if (wanted_count && uses_of(analysis)->reader)
        uses_of(analysis)->reader(analysis, wanted, wanted_count);
    lookup_free(&files);
    free(wanted);
}

struct batch {
    const struct statement **statements;
    size_t count;
};

static void add_item(struct batch *batch, const struct saving *item)
{
    for (size_t i = 0; i < item->statement_count; i++)
        APPEND(batch->statements, batch->count, item->statements[i]);
}

static void add_if_notable(struct batch *batch, const struct analysis *analysis,
                           const struct saving *item)
{
    if (item->own || time_is_notable(&analysis->profile, item->saved.time_ns))
        add_item(batch, item);
}

void savings_read_source(const struct analysis *analysis, const struct saving *items, size_t count)
{
    struct batch batch = {0};
    for (size_t i = 0; i < count; i++)
        add_item(&batch, &items[i]);
    uses_read_source(analysis, batch.statements, batch.count);
    free(batch.statements);
}

void savings_read_notable(const struct analysis *analysis, const struct savings *ranking)
{
    struct batch batch = {0};
    if (uses_recorded(analysis)) {
        struct plan draft = plan_build(analysis);
        for (size_t i = 0; i < draft.step_count; i++)
            add_if_notable(&batch, analysis, &draft.steps[i].saving);
        plan_free(&draft);
    }
    for (size_t i = 0; i < ranking->count; i++)
        add_if_notable(&batch, analysis, &ranking->items[i]);
    uses_read_source(analysis, batch.statements, batch.count);
    free(batch.statements);
}
