#include "analysis/uses/reading.h"

#include <string.h>

#include "analysis/plan/plan.h"
#include "analysis/uses/index.h"

enum {
    MOST_FILES = 200, /* in one reading; a file takes about 20 ms */
    MOST_ROUNDS = 3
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

/* The user's own modules that the statement loaded. A library's effects are on itself, as a rule.
 */
static void add_bodies(struct source_request *request, const struct analysis *analysis,
                       const struct span *import)
{
    bool *was_read = uses_of(analysis)->body_was_read;
    for (const struct span *span = import; span && request->module_count < MOST_FILES;
         span = span_next_within(import, span, true)) {
        const struct module *module =
            span->category == CATEGORY_MODULE ? profile_module_of(&analysis->profile, span) : NULL;
        if (module && module->owner == OWNER_USER && !was_read[module->index] &&
            uses_file_of(module)) {
            was_read[module->index] = true;
            APPEND(request->modules, request->module_count, module);
        }
    }
}

void uses_read_source(const struct analysis *analysis, const struct statement *const *statements,
                      size_t count)
{
    struct source_request request = {0};
    struct lookup files = {0};
    for (size_t i = 0; i < count; i++) {
        struct lookup_key file = lookup_key_of(statements[i]->file);
        if (uses_wants_source(analysis, statements[i]) &&
            (files.count < MOST_FILES || lookup_get(&files, file))) {
            lookup_put(&files, file, &files);
            APPEND(request.statements, request.statement_count, statements[i]);
            if (uses_recorded(analysis))
                add_bodies(&request, analysis, statements[i]->span);
        }
    }
    if (request.statement_count && uses_of(analysis)->reader)
        uses_of(analysis)->reader(analysis, &request);
    lookup_free(&files);
    free(request.statements);
    free(request.modules);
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

/* An import that is there for its effect takes a whole module, and not a name from one. */
static bool may_be_for_effect(const struct analysis *analysis, const struct statement *statement)
{
    const struct args *args = statement->span->args;
    const struct module *target = profile_module_of(&analysis->profile, statement->span);
    return uses_recorded(analysis) && statement->owner != OWNER_STDLIB && target &&
           (arg_list(args, KEY_SUBMODULES)->count || !arg_list(args, KEY_FROMLIST)->count) &&
           (target->owner != OWNER_STDLIB || strchr(statement->target, '.'));
}

static void add_if_notable(struct batch *batch, const struct analysis *analysis,
                           const struct saving *item)
{
    bool notable = item->own || time_is_notable(&analysis->profile, item->saved.time_ns);
    for (size_t i = 0; i < item->statement_count; i++)
        if ((notable || may_be_for_effect(analysis, item->statements[i])) &&
            uses_wants_source(analysis, item->statements[i]))
            APPEND(batch->statements, batch->count, item->statements[i]);
}

void savings_read_source(const struct analysis *analysis, const struct saving *items, size_t count)
{
    struct batch batch = {0};
    for (size_t i = 0; i < count; i++)
        add_item(&batch, &items[i]);
    uses_read_source(analysis, batch.statements, batch.count);
    free(batch.statements);
}

/* What the source rules out of a plan makes way for other statements. */
void savings_read_notable(const struct analysis *analysis, const struct savings *ranking)
{
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        struct batch batch = {0};
        if (uses_recorded(analysis)) {
            struct plan draft = plan_build(analysis);
            for (size_t i = 0; i < draft.step_count; i++)
                add_if_notable(&batch, analysis, &draft.steps[i].saving);
            plan_free(&draft);
        }
        for (size_t i = 0; !round && i < ranking->count; i++)
            add_if_notable(&batch, analysis, &ranking->items[i]);
        uses_read_source(analysis, batch.statements, batch.count);
        free(batch.statements);
        if (!batch.count)
            break;
    }
}
