#include "analysis/deferral/hoist.h"

#include <string.h>

static const struct statement *statement_at(const struct deferral *deferral,
                                            const struct span *span)
{
    return profile_statement_of(&deferral->analysis->profile, span);
}

static bool is_hoisted(const struct deferral *deferral, const struct span *load)
{
    for (size_t i = 0; i < deferral->hoisted_count; i++)
        if (deferral->hoisted[i]->span == load)
            return true;
    return false;
}

static bool is_edited(const struct deferral *deferral, const struct statement *statement)
{
    bool any = false;
    EACH_NAME(name, deferral, statement)
    any |= name->chosen;
    return any;
}

/* Of the statements through which the module loaded, the outermost that is edited. All before it
 * run as they did. The search ends at a hoisted module, which loads on time. NULL if none. */
static const struct span *place_for(const struct deferral *deferral, const struct module *module)
{
    const struct span *place = NULL;
    for (const struct span *span = module->span->parent; span; span = span->parent) {
        if (is_hoisted(deferral, span))
            return place;
        const struct statement *statement = statement_at(deferral, span);
        place = statement && is_edited(deferral, statement) ? span : place;
    }
    return place;
}

static bool is_plain(const struct statement *statement)
{
    const struct args *args = statement->span->args;
    return arg_is(args, KEY_VIA, via_names[VIA_STATEMENT]) && !arg_text(args, KEY_FUNCTION);
}

/* The module-level statements that lead from `place` to the module. 0 if some other kind of import
 * is on the way. */
static size_t steps_below(const struct deferral *deferral, const struct span *place,
                          const struct module *module)
{
    size_t count = 0;
    for (const struct span *span = module->span->parent; span != place; span = span->parent) {
        const struct statement *statement = statement_at(deferral, span);
        if (statement && !is_plain(statement))
            return 0;
        count += statement != NULL;
    }
    return count;
}

/* Whether the project may name this module of a library: it is public, it is standard or the
 * project imports that library itself, and the statement at `place` does not ask for a package that
 * brings it anyway. */
static bool may_name(struct deferral *deferral, const struct span *place,
                     const struct module *module)
{
    const char *library = name_head(&deferral->arena, module->name);
    if (module->name[0] == '_' || strstr(module->name, "._"))
        return false;
    for (const struct span *span = module->span->parent; span; span = span->parent) {
        const struct statement *statement = statement_at(deferral, span);
        if (statement && statement->owner == OWNER_USER)
            return (module->owner == OWNER_STDLIB || name_is_within(statement->target, library)) &&
                   !(span == place && name_is_within(module->name, statement->target));
    }
    return false;
}

static int by_start(const void *left, const void *right)
{
    const struct module *const *a = left, *const *b = right;
    return ORDER((*a)->span->start_ns, (*b)->span->start_ns);
}

bool hoist(struct deferral *deferral, const struct module *module)
{
    if (!module || !module->span || is_hoisted(deferral, module->span))
        return false;
    const struct span *place = place_for(deferral, module);
    if (!place || !steps_below(deferral, place, module) ||
        (module->owner != OWNER_USER && !may_name(deferral, place, module)))
        return false;
    ARENA_APPEND(&deferral->arena, deferral->hoisted, deferral->hoisted_count, module);
    SORT(deferral->hoisted, deferral->hoisted_count, by_start);
    deferral_require(deferral, module);
    return true;
}

const struct span *hoist_place(const struct deferral *deferral, const struct module *module,
                               const struct statement *statement)
{
    const struct span *place = place_for(deferral, module);
    return place && statement_at(deferral, place) == statement ? place : NULL;
}

bool hoist_leave_missing(struct deferral *deferral, const struct profile *trial)
{
    bool any = false;
    for (size_t i = 0; i < deferral->hoisted_count; i++) {
        const struct module *module = deferral->hoisted[i];
        const struct module *again = profile_module(trial, module->name);
        if (!again || !module_is_loaded(again))
            any |= deferral_keep_loaded(
                deferral, module,
                arena_printf(&deferral->arena, "importing %s has an effect", module->name));
    }
    return any;
}
