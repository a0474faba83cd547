/* What goes and what stays, given the names that are deferred. */
#include "analysis/deferral/deferral.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/deferral/gain.h"

uint32_t deferral_label(const struct deferral *deferral, uint32_t vertex)
{
    return (uint32_t)deferral->analysis->profile.statement_count + vertex;
}

struct name *deferral_name_of_arc(const struct deferral *deferral, const struct arc *arc)
{
    size_t node_count = deferral->analysis->graph.node_count;
    return arc->to >= node_count && arc->labels[0] == deferral_label(deferral, arc->to)
               ? &deferral->names[arc->to - node_count]
               : NULL;
}

const struct module *deferral_module(const struct deferral *deferral, uint32_t vertex)
{
    const struct graph *graph = &deferral->analysis->graph;
    return vertex < graph->node_count ? graph->nodes[vertex]->module : NULL;
}

bool deferral_has_module(const struct deferral *deferral, const bool *flags,
                         const struct module *module)
{
    const struct node *node =
        module ? deferral->analysis->graph.first_node_of[module->index] : NULL;
    if (!node)
        return false;
    while (node && flags[node->index])
        node = node->next_of_module;
    return !node;
}

bool deferral_unloads(const struct deferral *deferral, const struct module *module)
{
    return deferral_has_module(deferral, deferral->gone, module) && module_ran(module);
}

void deferral_settle(struct deferral *deferral)
{
    uint32_t *labels = NULL;
    size_t count = 0;
    for (size_t i = 0; i < deferral->name_count; i++)
        if (deferral->names[i].chosen)
            APPEND(labels, count, deferral_label(deferral, deferral->names[i].vertex));
    struct indexes lost =
        digraph_lost(&deferral->digraph, (struct indexes){0}, (struct indexes){labels, count});
    memset(deferral->gone, 0, deferral->vertex_count * sizeof *deferral->gone);
    for (size_t i = 0; i < lost.count; i++)
        deferral->gone[lost.items[i]] = true;
    free(labels);
}

struct indexes deferral_restore(struct deferral *deferral, uint32_t vertex)
{
    bool *gone = deferral->gone;
    uint32_t *queue = deferral->digraph.candidates;
    size_t count = gone[vertex];
    queue[0] = vertex;
    gone[vertex] = false;
    for (size_t i = 0; i < count; i++) {
        struct indexes leaving = arcs_in_group(&deferral->digraph.leaving, queue[i]);
        for (size_t j = 0; j < leaving.count; j++) {
            const struct arc *arc = &deferral->arcs[leaving.items[j]];
            const struct name *name = deferral_name_of_arc(deferral, arc);
            if (gone[arc->to] && !gone[arc->from] && !gone[arc->also] && !(name && name->chosen)) {
                gone[arc->to] = false;
                queue[count++] = arc->to;
            }
        }
    }
    return (struct indexes){queue, count};
}

static size_t visit(const struct deferral *deferral, uint32_t vertex, size_t count)
{
    const struct digraph *graph = &deferral->digraph;
    if (!deferral->gone[vertex] || graph->is_candidate[vertex])
        return count;
    graph->is_candidate[vertex] = true;
    graph->candidates[count] = vertex;
    return count + 1;
}

struct indexes deferral_connected(const struct deferral *deferral, struct indexes vertices,
                                  bool backwards)
{
    const struct digraph *graph = &deferral->digraph;
    size_t count = 0;
    for (size_t i = 0; i < vertices.count; i++)
        count = visit(deferral, vertices.items[i], count);
    for (size_t i = 0; i < count; i++) {
        struct indexes arcs =
            arcs_in_group(backwards ? &graph->entering : &graph->leaving, graph->candidates[i]);
        for (size_t j = 0; j < arcs.count; j++) {
            /* An arc that needs two vertices is closed as soon as one of them is gone. */
            const struct arc *arc = &deferral->arcs[arcs.items[j]];
            uint32_t from = deferral->gone[arc->from] ? arc->from : arc->also;
            if (backwards || from == graph->candidates[i])
                count = visit(deferral, backwards ? from : arc->to, count);
        }
    }
    for (size_t i = 0; i < count; i++)
        graph->is_candidate[graph->candidates[i]] = false;
    return (struct indexes){graph->candidates, count};
}

bool deferral_leave(struct deferral *deferral, const struct statement *statement, const char *why)
{
    bool changed = false;
    EACH_NAME(name, deferral, statement)
    {
        changed |= !name->left;
        name->left = name->left ? name->left : why;
    }
    return changed;
}

void deferral_skip_editor(struct name *name)
{
    name->skips_editor = true;
    name->left = name->left ? name->left : name->doubt;
}

bool deferral_keep_loaded(struct deferral *deferral, const struct module *module, const char *why)
{
    bool changed = false;
    for (const struct span *span = module->span; span; span = span->parent) {
        const struct statement *statement =
            span->category == CATEGORY_IMPORT
                ? profile_statement_of(&deferral->analysis->profile, span)
                : NULL;
        changed |= statement && deferral_leave(deferral, statement, why);
    }
    return changed;
}

void deferral_add_times(struct deferral *deferral, const struct profile *other)
{
    for (uint32_t i = 1; i < deferral->analysis->graph.node_count; i++) {
        const struct module *again = profile_module(other, deferral_module(deferral, i)->name);
        if (again && module_is_loaded(again))
            deferral->gain_ns[i] = MIN(deferral->gain_ns[i],
                                       gain_of_time(deferral->analysis->overhead, again->self_ns));
    }
}
