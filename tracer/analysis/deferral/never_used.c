#include "analysis/deferral/never_used.h"

#include <string.h>

#include "analysis/deferral/deferral.h"

static bool is_surely_watched(const struct uses *uses, const struct name *name)
{
    const struct statement_uses *own = &uses->of_statement[name->statement->index];
    return name->binding && !name->binding->unknown && !own->unwatched && !own->guarded;
}

/* Brings back the submodules that code which stays reads without importing them. */
static bool restore_submodules(struct deferral *deferral, const struct uses *uses)
{
    bool any = false;
    for (size_t i = 0; i < uses->count; i++) {
        const struct use *use = uses->all[i];
        if (!deferral_unloads(deferral, use->submodule) ||
            deferral_unloads(deferral, use->during ? use->during : use->reader))
            continue;
        for (const struct node *node =
                 deferral->analysis->graph.first_node_of[use->submodule->index];
             node; node = node->next_of_module)
            deferral_restore(deferral, node->index);
        any = true;
    }
    return any;
}

const bool *deferral_never_needed(struct deferral *deferral)
{
    if (deferral->never_needed)
        return deferral->never_needed;
    const struct uses *uses = uses_of(deferral->analysis);
    for (size_t i = 0; i < deferral->name_count; i++)
        deferral->names[i].chosen = is_surely_watched(uses, &deferral->names[i]);
    deferral_settle(deferral);
    while (restore_submodules(deferral, uses))
        continue;
    size_t size = deferral->vertex_count * sizeof *deferral->gone;
    deferral->never_needed = memcpy(arena_bytes(&deferral->arena, size), deferral->gone, size);
    return deferral->never_needed;
}

static int by_self_time(const void *one, const void *other)
{
    const struct module *const *a = one, *const *b = other;
    int order = ORDER((*b)->self_ns, (*a)->self_ns);
    return order ? order : ORDER((*a)->index, (*b)->index);
}

static int by_package_time(const void *one, const void *other)
{
    const struct unused_package *a = one, *b = other;
    int order = ORDER(b->cost.time_ns, a->cost.time_ns);
    return order ? order : ORDER(a->costliest->index, b->costliest->index);
}

static void add_cost(struct cost *cost, const struct module *module)
{
    cost->time_ns += module->self_ns;
    cost->memory_kb += module->memory_kb;
    cost->modules++;
}

static void group_by_package(struct arena *arena, struct never_used *result)
{
    struct lookup parts = {0};
    result->packages = arena_array(arena, result->module_count, sizeof *result->packages);
    for (size_t i = 0; i < result->module_count; i++) {
        const struct module *module = result->modules[i];
        struct unused_package *part = lookup_get(&parts, lookup_key_of(module->package));
        if (!part) {
            part = &result->packages[result->package_count++];
            part->costliest = module;
            lookup_put(&parts, lookup_key_of(module->package), part);
        }
        add_cost(&part->cost, module);
    }
    SORT(result->packages, result->package_count, by_package_time);
    lookup_free(&parts);
}

static bool is_unread(const struct deferral *deferral, const struct statement *statement)
{
    const struct name *first = deferral->first_of[statement->index];
    bool unread = first && strcmp(statement->target, "__future__") != 0 &&
                  !deferral_has_module(deferral, deferral->never_needed, first->holder);
    EACH_NAME(name, deferral, statement)
    unread &= deferral->never_needed[name->vertex];
    return unread;
}

const struct never_used *never_used_of(const struct analysis *analysis)
{
    const struct profile *profile = &analysis->profile;
    struct deferral *deferral = deferral_of(analysis);
    struct arena *arena = &deferral->arena;
    const bool *gone = deferral_never_needed(deferral);
    struct never_used *result = arena_array(arena, 1, sizeof *result);
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        if (module_is_loaded(module) && deferral_has_module(deferral, gone, module)) {
            add_cost(&result->cost, module);
            ARENA_APPEND(arena, result->modules, result->module_count, module);
        }
    }
    SORT(result->modules, result->module_count, by_self_time);
    group_by_package(arena, result);
    for (size_t i = 0; i < profile->statement_count; i++)
        if (is_unread(deferral, profile->statements[i]))
            ARENA_APPEND(arena, result->statements, result->statement_count,
                         profile->statements[i]);
    return result;
}
