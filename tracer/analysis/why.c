#include "analysis/why.h"

#include <stdlib.h>

#include "analysis/cut.h"

static void add_cut(const struct analysis *analysis, const struct module *module, bool own_only,
                    struct savings *cuts)
{
    const struct profile *profile = &analysis->profile;
    bool *removable = arena_array(&cuts->arena, profile->statement_count, sizeof *removable);
    for (size_t i = 0; i < profile->statement_count; i++)
        removable[i] = statement_is_editable(profile->statements[i]) &&
                       (!own_only || profile->statements[i]->owner == OWNER_USER);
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

struct answer why_answer(const struct analysis *analysis, const struct module *module)
{
    struct answer answer = {.analysis = analysis, .module = module};
    answer.importers = graph_importers(&analysis->graph, module, &answer.importer_count);
    if (answer.importers)
        qsort(answer.importers, answer.importer_count, sizeof *answer.importers, by_interest);
    for (const struct span *span = module->span ? module->span->first_child : NULL; span;
         span = span_next_within(module->span, span, span->category == CATEGORY_FINDER))
        if (span->category == CATEGORY_FINDER)
            APPEND(answer.finders, answer.finder_count, span);
    if (module->state != MODULE_NOT_FOUND) {
        add_cut(analysis, module, true, &answer.cuts);
        add_cut(analysis, module, false, &answer.cuts);
    }
    return answer;
}

void answer_free(struct answer *answer)
{
    free(answer->importers);
    free(answer->finders);
    savings_free(&answer->cuts);
}
