/* Replays the run with every watched name imported at its first use. Unlike a verdict, this goes
 * name by name: `from . import a, b` can load one and not the other. */
#include <string.h>

#include "analysis/uses/index.h"

struct replay {
    const struct analysis *analysis;
    struct uses *uses;
    bool *node_loads, *module_loads;
    bool changed;
};

static void raise_flag(struct replay *replay, bool *flag)
{
    replay->changed |= !*flag;
    *flag = true;
}

static void load(struct replay *replay, const struct node *node)
{
    raise_flag(replay, &replay->node_loads[node->index]);
    if (node->module)
        replay->module_loads[node->module->index] = true;
}

/* The name by which `from package import ...` asks for this module, or NULL. */
static const char *name_in_package(const char *package, const struct module *module)
{
    size_t length = strlen(package);
    bool inside =
        module && strncmp(module->name, package, length) == 0 && module->name[length] == '.';
    return inside ? module->name + length + 1 : NULL;
}

/* Whether the statement would import `module`, or for NULL, anything. */
static bool would_import(const struct replay *replay, uint32_t label, const struct module *module)
{
    const struct statement_uses *own =
        label == NO_INDEX ? NULL : &replay->uses->of_statement[label];
    if (!own || !own->bindings || own->unwatched)
        return true;
    const struct statement *statement = replay->analysis->profile.statements[label];
    const struct string_list *names = arg_list(statement->span->args, KEY_FROMLIST);
    const char *name = name_in_package(statement->target, module);
    bool any = false;
    for (size_t i = 0; i < own->binding_count; i++) {
        if (name && i < names->count && strcmp(names->items[i], name) == 0)
            return own->bindings[i].is_used;
        any |= own->bindings[i].is_used;
    }
    return any;
}

static void follow_imports(struct replay *replay)
{
    const struct graph *graph = &replay->analysis->graph;
    for (size_t i = 0; i < graph->digraph.arc_count; i++) {
        const struct arc *arc = &graph->digraph.arcs[i];
        const struct node *to = graph->nodes[arc->to];
        if (replay->node_loads[arc->from] && replay->node_loads[arc->also] &&
            !replay->node_loads[arc->to] && would_import(replay, arc->labels[0], to->module) &&
            would_import(replay, arc->labels[1], NULL))
            load(replay, to);
    }
}

static void follow_uses(struct replay *replay)
{
    for (size_t i = replay->uses->count; i-- > 0;) {
        const struct use *use = replay->uses->all[i];
        if ((use->during && !replay->module_loads[use->during->index]) ||
            (use->feeds && !use->feeds->is_used &&
             !replay->uses->of_statement[use->feeds->statement->index].unwatched))
            continue;
        if (use->binding)
            raise_flag(replay, &use->binding->is_used);
        else if (use->submodule)
            for (struct node *node = replay->analysis->graph.first_node_of[use->submodule->index];
                 node; node = node->next_of_module)
                load(replay, node);
    }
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

static void collect(const struct replay *replay, struct never_used *result)
{
    const struct profile *profile = &replay->analysis->profile;
    const struct graph *graph = &replay->analysis->graph;
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        const struct node *node = graph->first_node_of[i];
        if (replay->module_loads[i] || !module_is_loaded(module) || !node ||
            graph->digraph.tree_arc[node->index] == NO_INDEX)
            continue;
        result->has_module[i] = true;
        add_cost(&result->cost, module);
        ARENA_APPEND(replay->uses->arena, result->modules, result->module_count, module);
    }
    SORT(result->modules, result->module_count, by_self_time);
    group_by_package(replay->uses->arena, result);
    for (uint32_t i = 0; i < profile->statement_count; i++) {
        const struct statement *statement = profile->statements[i];
        const struct module *holder = profile_module_of(profile, statement->span->module);
        if ((!holder || replay->module_loads[holder->index]) &&
            strcmp(statement->target, "__future__") != 0 && !would_import(replay, i, NULL))
            ARENA_APPEND(replay->uses->arena, result->statements, result->statement_count,
                         statement);
    }
}

const struct never_used *uses_never_used(const struct analysis *analysis)
{
    struct uses *uses = uses_of(analysis);
    if (uses->never_used)
        return uses->never_used;
    const struct profile *profile = &analysis->profile;
    struct never_used *result = uses->never_used = arena_array(uses->arena, 1, sizeof *result);
    result->has_module = arena_array(uses->arena, profile->module_count, sizeof(bool));
    if (!uses->recorded)
        return result;

    struct replay replay = {analysis, uses, memory_array(analysis->graph.node_count, sizeof(bool)),
                            memory_array(profile->module_count, sizeof(bool)), false};
    for (size_t i = 0; i < profile->statement_count; i++) {
        const struct statement_uses *own = &uses->of_statement[i];
        for (size_t j = 0; j < own->binding_count; j++)
            own->bindings[j].is_used = own->guarded || own->bindings[j].unknown;
    }
    load(&replay, analysis->graph.nodes[0]);
    while (replay.changed) {
        replay.changed = false;
        follow_imports(&replay);
        follow_uses(&replay);
    }
    collect(&replay, result);
    free(replay.node_loads);
    free(replay.module_loads);
    return result;
}
