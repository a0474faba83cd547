#include "analysis/uses/reading.h"

#include <string.h>

#include "analysis/deferral/plan.h"
#include "analysis/uses/index.h"

enum {
    MOST_FILES = 200, /* in one reading; a file takes about 20 ms */
    MOST_ROUNDS = 3
};

void uses_add_source(const struct analysis *analysis, const struct statement *statement,
                     struct source_reading reading)
{
    struct uses *uses = uses_of(analysis);
    reading.reason = arena_printf(uses->arena, "%s", reading.reason);
    reading.caught = reading.caught ? arena_printf(uses->arena, "%s", reading.caught) : NULL;
    uses->of_statement[statement->index].source = reading;
}

bool uses_may_read(const struct analysis *analysis, const struct statement *statement)
{
    return statement->owner == OWNER_USER || uses_recorded(analysis);
}

/* By code that runs whenever the statement does. */
static bool is_surely_read(const struct binding *binding, const struct module *holder)
{
    for (size_t i = 0; i < binding->use_count; i++) {
        const struct use *use = binding->uses[i];
        if (!use->feeds && (!use->during || use->during == holder))
            return true;
    }
    return false;
}

/* Whether the parser has not been asked about it, and could change the advice on one of its names.
 */
static bool wants_source(const struct analysis *analysis, const struct statement *statement)
{
    const struct statement_uses *own = &uses_of(analysis)->of_statement[statement->index];
    if (own->source.use != SOURCE_USE_UNREAD || !statement_is_editable(statement) ||
        statement->file[0] == '<' || verdict_of_form(statement))
        return false;
    const struct module *holder = profile_module_of(&analysis->profile, statement->span->module);
    for (size_t i = 0; i < own->binding_count; i++)
        if (!is_surely_read(&own->bindings[i], holder))
            return true;
    return !own->bindings;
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

void uses_read_statements(const struct analysis *analysis, source_reader *reader,
                          const struct statement *const *statements, size_t count)
{
    struct source_request request = {0};
    struct lookup files = {0};
    bool *is_asked = memory_array(analysis->profile.statement_count, sizeof *is_asked);
    for (size_t i = 0; i < count; i++) {
        struct lookup_key file = lookup_key_of(statements[i]->file);
        if (!is_asked[statements[i]->index] && wants_source(analysis, statements[i]) &&
            (files.count < MOST_FILES || lookup_get(&files, file))) {
            is_asked[statements[i]->index] = true;
            lookup_put(&files, file, &files);
            APPEND(request.statements, request.statement_count, statements[i]);
            if (uses_of(analysis)->has_evidence)
                add_bodies(&request, analysis, statements[i]->span);
        }
    }
    if (request.statement_count)
        reader(analysis, &request);
    lookup_free(&files);
    free(is_asked);
    free(request.statements);
    free(request.modules);
}

struct batch {
    const struct analysis *analysis;
    const struct statement **statements;
    size_t count;
};

static bool is_worth_reading(const struct analysis *analysis, const struct statement *statement)
{
    return uses_may_read(analysis, statement) && wants_source(analysis, statement);
}

static bool any_is_worth_reading(const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->profile.statement_count; i++)
        if (is_worth_reading(analysis, analysis->profile.statements[i]))
            return true;
    return false;
}

static bool is_notable(const struct analysis *analysis, const struct saving *item)
{
    return time_is_notable(&analysis->profile, item->saved.time_ns);
}

static void add_statement(struct batch *batch, const struct statement *statement)
{
    if (is_worth_reading(batch->analysis, statement))
        APPEND(batch->statements, batch->count, statement);
}

static void add_notable(struct batch *batch, const struct savings *ranking)
{
    for (const struct saving *item = ranking->items; item && item < ranking->items + ranking->count;
         item++)
        for (size_t i = 0; is_notable(batch->analysis, item) && i < item->statement_count; i++)
            add_statement(batch, item->statements[i]);
}

/* An import that is there for its effect takes a whole module, and not a name from one. */
static bool may_be_for_effect(const struct analysis *analysis, const struct statement *statement)
{
    const struct args *args = statement->span->args;
    const struct module *target = profile_module_of(&analysis->profile, statement->span);
    return statement->owner != OWNER_STDLIB && target &&
           (arg_list(args, KEY_SUBMODULES)->count || !arg_list(args, KEY_FROMLIST)->count) &&
           (target->owner != OWNER_STDLIB || strchr(statement->target, '.'));
}

static void add_item(struct batch *batch, const struct saving *item)
{
    for (size_t i = 0; i < item->statement_count; i++)
        if (item->statements[i]->owner == OWNER_USER || is_notable(batch->analysis, item) ||
            may_be_for_effect(batch->analysis, item->statements[i]))
            add_statement(batch, item->statements[i]);
}

static void add_plan(struct batch *batch)
{
    struct plan draft = plan_build(batch->analysis, NULL);
    for (size_t i = 0; i < draft.step_count; i++)
        add_item(batch, &draft.steps[i].saving);
    plan_free(&draft);
}

/* Empties the batch. False if it was empty already. */
static bool read_batch(struct batch *batch, source_reader *reader)
{
    size_t count = batch->count;
    uses_read_statements(batch->analysis, reader, batch->statements, count);
    free(batch->statements);
    *batch = (struct batch){.analysis = batch->analysis};
    return count > 0;
}

void uses_read_for_suggestions(const struct analysis *analysis, source_reader *reader)
{
    if (!any_is_worth_reading(analysis))
        return;
    struct batch batch = {.analysis = analysis};
    struct savings ranking = savings_rank(analysis);
    add_notable(&batch, &ranking);
    savings_free(&ranking);
    read_batch(&batch, reader);
}

void uses_read_for_ranking(const struct analysis *analysis, source_reader *reader)
{
    if (!any_is_worth_reading(analysis))
        return;
    struct batch batch = {.analysis = analysis};
    struct savings ranking = savings_rank(analysis);
    /* These go first, so that MOST_FILES leaves the same ones as it does for the suggestions. */
    add_notable(&batch, &ranking);
    if (uses_of(analysis)->has_evidence)
        add_plan(&batch);
    for (size_t i = 0; i < ranking.count; i++)
        add_item(&batch, &ranking.items[i]);
    savings_free(&ranking);
    /* What the source rules out of a plan makes way for other statements. */
    for (size_t round = 1; read_batch(&batch, reader) && round < MOST_ROUNDS; round++)
        if (uses_recorded(analysis))
            add_plan(&batch);
}
