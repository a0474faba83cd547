#include "analysis/why.h"

#include <stdlib.h>

#include "analysis/cut.h"

static void add_cut(const struct analysis *analysis, const struct module *module, bool own_only,
                    struct savings *cuts)
{
    const struct profile *profile = &analysis->profile;
    bool *removable = arena_array(&cuts->arena, profile->statement_count, sizeof *removable);
    for (size_t i = 0; i < profile->statement_count; i++)
        removable[i] = own_only ? profile->statements[i]->owner == OWNER_USER
                                : statement_is_editable(profile->statements[i]);
    struct cutter *cutter = cutter_new(&analysis->graph.digraph, removable);
    struct indexes cut =
        cutter_find(cutter, graph_nodes_of(&analysis->graph, module, &cuts->arena),
                    cuts->count ? cuts->items[0].statement_count : WHY_MOST_STATEMENTS);
    if (cut.count) {
        struct saving saving = saving_of_labels(analysis, cuts, cut);
        if (!cuts->count || cut.count < cuts->items[0].statement_count ||
            saving.saved.modules < cuts->items[0].saved.modules) {
            saving_describe(analysis, cuts, &saving);
            APPEND(cuts->items, cuts->count, saving);
        }
    }
    cutter_free(cutter);
}

struct savings why_cuts(const struct analysis *analysis, const struct module *module)
{
    struct savings cuts = {0};
    add_cut(analysis, module, true, &cuts);
    add_cut(analysis, module, false, &cuts);
    return cuts;
}

bool why_is_inside(const struct edge *edge)
{
    return edge->from->module && module_is_within(edge->from->module, edge->to->module);
}

static int interest_of(const struct edge *edge)
{
    if (why_is_inside(edge))
        return OWNER_COUNT + 1;
    return edge->statement && edge->statement->owner ? (int)edge->statement->owner : OWNER_COUNT;
}

static int by_interest(const void *left, const void *right)
{
    const struct edge *a = *(struct edge *const *)left, *b = *(struct edge *const *)right;
    int order = interest_of(a) - interest_of(b);
    return order ? order : (a > b) - (a < b);
}

const struct edge **why_importers(const struct analysis *analysis, const struct module *module,
                                  size_t *count)
{
    const struct edge **edges = graph_importers(&analysis->graph, module, count);
    if (edges)
        qsort(edges, *count, sizeof *edges, by_interest);
    return edges;
}

const struct span **why_search(const struct module *module, size_t *count)
{
    const struct span **finders = NULL;
    *count = 0;
    for (const struct span *span = module->span ? module->span->first_child : NULL; span;
         span = span_next_within(module->span, span, span->category == CATEGORY_FINDER))
        if (span->category == CATEGORY_FINDER)
            APPEND(finders, *count, span);
    return finders;
}
