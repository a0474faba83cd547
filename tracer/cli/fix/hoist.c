#include "cli/fix/hoist.h"

static const struct statement *statement_at(const struct session *session, const struct span *span)
{
    return span->category == CATEGORY_IMPORT
               ? profile_statement_of(&session->analysis->profile, span)
               : NULL;
}

static bool is_hoisted(const struct session *session, const struct span *load)
{
    for (size_t i = 0; i < session->hoisted_count; i++)
        if (session->hoisted[i]->span == load)
            return true;
    return false;
}

static bool is_edited(const struct session *session, const struct statement *statement)
{
    bool any = false;
    EACH_NAME(name, &session->deferral, statement)
    any |= name->chosen;
    return any;
}

/* Of the statements through which the module loaded, the outermost that is edited. All before it
 * run as they did. The search ends at a hoisted module, which loads on time. NULL if none. */
static const struct span *place_for(const struct session *session, const struct module *module)
{
    const struct span *place = NULL;
    for (const struct span *span = module->span->parent; span; span = span->parent) {
        if (is_hoisted(session, span))
            return place;
        const struct statement *statement = statement_at(session, span);
        place = statement && is_edited(session, statement) ? span : place;
    }
    return place;
}

/* The module-level statements of the user's that lead from `place` to the module. 0 if some other
 * kind of import is on the way. */
static size_t steps_below(const struct session *session, const struct span *place,
                          const struct module *module)
{
    size_t count = 0;
    for (const struct span *span = module->span->parent; span != place; span = span->parent) {
        const struct statement *statement = statement_at(session, span);
        if (statement && !session->deferral.first_of[statement->index])
            return 0;
        count += statement != NULL;
    }
    return count;
}

bool hoist(struct session *session, const struct module *module)
{
    if (!module || module->owner != OWNER_USER || !module->span ||
        is_hoisted(session, module->span))
        return false;
    const struct span *place = place_for(session, module);
    if (!place || !steps_below(session, place, module))
        return false;
    ARENA_APPEND(command_arena, session->hoisted, session->hoisted_count, module);
    deferral_require(&session->deferral, module);
    return true;
}

static cJSON *describe(const struct session *session, const struct span *place,
                       const struct module *module)
{
    cJSON *item = cJSON_CreateObject(), *steps = cJSON_AddArrayToObject(item, "steps");
    cJSON_AddStringToObject(item, "module", module->name);
    for (const struct span *span = module->span->parent; span != place; span = span->parent) {
        const struct statement *statement = statement_at(session, span);
        if (!statement)
            continue;
        cJSON *step = cJSON_CreateObject();
        cJSON_AddStringToObject(step, "file", statement->file);
        cJSON_AddNumberToObject(step, "line", (double)statement->line);
        cJSON_AddItemToArray(steps, step);
    }
    return item;
}

static int by_start(const void *left, const void *right)
{
    const struct module *const *a = left, *const *b = right;
    return ORDER((*a)->span->start_ns, (*b)->span->start_ns);
}

void hoist_add_to_target(const struct session *session, cJSON *target,
                         const struct statement *statement)
{
    cJSON *list = cJSON_AddArrayToObject(target, "hoisted");
    SORT(session->hoisted, session->hoisted_count, by_start);
    for (size_t i = 0; i < session->hoisted_count; i++) {
        const struct span *place = place_for(session, session->hoisted[i]);
        if (place && statement_at(session, place) == statement)
            cJSON_AddItemToArray(list, describe(session, place, session->hoisted[i]));
    }
}

bool hoist_leave_missing(struct session *session, const struct profile *trial)
{
    bool any = false;
    for (size_t i = 0; i < session->hoisted_count; i++) {
        const struct module *module = session->hoisted[i];
        const struct module *again = profile_module(trial, module->name);
        if (!again || !module_is_loaded(again))
            any |= deferral_keep_loaded(
                &session->deferral, module,
                arena_printf(command_arena, "importing %s has an effect", module->name));
    }
    return any;
}
