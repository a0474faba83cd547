#include "analysis/deferral/doubts.h"

#include <string.h>

/* `import a.b` is the usual way to load one. In any other form, the module must import something
 * that stays, or it has nothing to register itself with. */
bool may_load_plugin(const struct deferral *deferral, const bool *gone,
                     const struct statement *statement)
{
    if (strchr(statement->target, '.') && !arg_list(statement->span->args, KEY_FROMLIST)->count)
        return true;
    const struct graph *graph = &deferral->analysis->graph;
    struct indexes arcs = arcs_in_group(&graph->digraph.labelled, statement->index);
    for (size_t i = 0; i < arcs.count; i++) {
        uint32_t target = graph->arcs[arcs.items[i]].to;
        struct indexes onward = arcs_in_group(&graph->digraph.leaving, target);
        for (size_t j = 0; gone[target] && j < onward.count; j++) {
            const struct module *module = graph->nodes[graph->arcs[onward.items[j]].to]->module;
            if (module && module->owner != OWNER_STDLIB &&
                !deferral_has_module(deferral, gone, module))
                return true;
        }
    }
    return false;
}

static bool runs_in_body(const struct uses *uses, struct edge edge)
{
    const struct statement_uses *own = &uses->of_statement[edge.statement->index];
    for (size_t i = 0; i < own->use_count; i++)
        if (own->uses[i]->during == edge.from->module && !own->uses[i]->feeds)
            return true;
    return !own->bindings;
}

/* A function can be handed only to a module that its own module's body uses, directly or through
 * others of the user's. */
struct registries {
    bool any_stays, any_library_goes;
    bool *seen; /* by node */
};

static void find_registries(struct registries *found, const struct analysis *analysis,
                            const bool *gone, uint32_t node)
{
    struct indexes leaving = arcs_in_group(&analysis->graph.digraph.leaving, node);
    found->seen[node] = true;
    for (size_t i = 0; i < leaving.count; i++) {
        struct edge edge = graph_edge(&analysis->graph, leaving.items[i]);
        const struct module *used = edge.to->module;
        /* Nearly every module uses `typing`, which calls nothing back. */
        if (edge.kind != EDGE_TARGET || !edge.statement || found->seen[edge.to->index] ||
            !module_is_loaded(used) || TEXT_IS_ONE_OF(used->name, "typing", "__future__") ||
            !runs_in_body(uses_of(analysis), edge))
            continue;
        if (!gone[edge.to->index])
            found->any_stays = true;
        else if (used->owner != OWNER_USER)
            found->any_library_goes = true;
        else
            find_registries(found, analysis, gone, edge.to->index);
    }
}

/* The call is explained only if a library that goes too is the one place that it can have come
 * from, as when `logging` flushes a handler at exit. */
bool may_be_called_back(const struct deferral *deferral, const bool *gone,
                        const struct module *module)
{
    const struct graph *graph = &deferral->analysis->graph;
    struct registries found = {.seen = memory_array(graph->node_count, sizeof(bool))};
    find_registries(&found, deferral->analysis, gone, graph->first_node_of[module->index]->index);
    free(found.seen);
    return found.any_stays || !found.any_library_goes;
}

/* Whether the program could not start without the module, since no `try` can have covered it. */
static bool is_required(const struct module *module)
{
    for (const struct span *span = module->span; span; span = span->parent)
        if (span->category == CATEGORY_IMPORT &&
            (arg_flag(span->args, KEY_GUARDED) || arg_text(span->args, KEY_FUNCTION)))
            return false;
    return true;
}

bool may_fail(const struct deferral *deferral, const bool *gone, const struct statement *statement)
{
    const struct profile *profile = &deferral->analysis->profile;
    const struct span *top = statement->span;
    for (const struct span *span = top; span; span = span_next_within(top, span, true)) {
        if (span->category != CATEGORY_IMPORT || arg_flag(span->args, KEY_GUARDED) ||
            (span != top &&
             !deferral_has_module(deferral, gone, profile_module_of(profile, span->module))))
            continue;
        const struct module *target = profile_module_of(profile, span);
        if (!target || !target->span || target->owner == OWNER_USER ||
            (target->owner == OWNER_STDLIB && uses_file_of(target)))
            continue;
        if (deferral_has_module(deferral, gone, target) ||
            (target->owner != OWNER_STDLIB && !is_required(target)))
            return true;
    }
    return false;
}
