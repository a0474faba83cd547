#include "analysis/graph/why.h"

#include <stdlib.h>

#include "analysis/graph/entry.h"
#include "analysis/uses/reading.h"

static bool is_better_in_some_way(const struct saving *cut, const struct savings *others)
{
    for (size_t i = 0; i < others->count; i++)
        if (cut->statement_count >= others->items[i].statement_count &&
            cut->saved.modules >= others->items[i].saved.modules)
            return false;
    return true;
}

static void add_cuts(const struct analysis *analysis, const struct module *module,
                     const bool *excluded, struct savings *cuts)
{
    static const enum scope scopes[] = {SCOPE_OWN, SCOPE_OWN_OF_LIBRARY, SCOPE_ANY};
    const struct profile *profile = &analysis->profile;
    struct indexes targets = graph_nodes_of(&analysis->graph, module, &cuts->arena);
    bool *removable = arena_array(&cuts->arena, profile->statement_count, sizeof *removable);
    struct min_cut *network = min_cut_new(&analysis->graph.digraph, removable);
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        for (size_t j = 0; j < profile->statement_count; j++)
            removable[j] =
                !(excluded && excluded[j]) && scope_has(profile, scopes[i], profile->statements[j]);
        struct indexes cut = min_cut_find(network, targets, WHY_MOST_STATEMENTS);
        struct saving saving = saving_of_labels(analysis, cuts, cut);
        if (cut.count && is_better_in_some_way(&saving, cuts))
            APPEND(cuts->items, cuts->count, saving);
    }
    min_cut_free(network);
}

/* The imports that start the program drop everything, so they are the last resort. */
static void find_cuts(const struct analysis *analysis, const struct module *module,
                      struct savings *cuts)
{
    bool *is_entry = entry_statements(analysis);
    add_cuts(analysis, module, is_entry, cuts);
    free(is_entry);
    if (!cuts->count)
        add_cuts(analysis, module, NULL, cuts);
}

static void describe_cuts(const struct analysis *analysis, struct savings *cuts,
                          source_reader *reader)
{
    const struct statement **statements = NULL;
    size_t count = 0;
    for (size_t i = 0; i < cuts->count; i++)
        for (size_t j = 0; j < cuts->items[i].statement_count; j++)
            ARENA_APPEND(&cuts->arena, statements, count, cuts->items[i].statements[j]);
    if (reader)
        uses_read_statements(analysis, reader, statements, count);
    for (size_t i = 0; i < cuts->count; i++)
        saving_describe(analysis, cuts, &cuts->items[i]);
}

bool why_is_inside(const struct edge *edge)
{
    const char *name = edge->to->module->name;
    return (edge->from->module && name_is_within(edge->from->module->name, name)) ||
           (edge->holder && name_is_within(edge->holder->module->name, name));
}

static int interest_of(const struct edge *edge)
{
    if (why_is_inside(edge))
        return OWNER_COUNT + 1;
    return edge->statement && edge->statement->owner ? (int)edge->statement->owner : OWNER_COUNT;
}

/* With its interest at hand, a comparison need not visit the edge. */
struct importer {
    int interest;
    uint32_t edge;
};

static int by_interest(const void *left, const void *right)
{
    const struct importer *a = left, *b = right;
    return a->interest != b->interest ? ORDER(a->interest, b->interest) : ORDER(a->edge, b->edge);
}

struct edge *why_importers(const struct graph *graph, const struct module *module, size_t *count)
{
    struct importer *importers = NULL;
    struct lookup seen = {0};
    *count = 0;
    for (const struct node *node = graph->first_node_of[module->index]; node;
         node = node->next_of_module) {
        struct indexes entering = arcs_in_group(&graph->digraph.entering, node->index);
        for (size_t i = 0; i < entering.count; i++) {
            struct edge edge = graph_edge(graph, entering.items[i]);
            struct lookup_key key = {.first = edge.statement ? (uintptr_t)edge.statement
                                                             : (uintptr_t)edge.from->module};
            if (edge.kind != EDGE_PRESENT && !lookup_get(&seen, key)) {
                lookup_put(&seen, key, edge.to);
                APPEND(importers, *count, (struct importer){interest_of(&edge), edge.index});
            }
        }
    }
    lookup_free(&seen);
    SORT(importers, *count, by_interest);
    struct edge *edges = memory_array(*count, sizeof *edges);
    for (size_t i = 0; i < *count; i++)
        edges[i] = graph_edge(graph, importers[i].edge);
    free(importers);
    return edges;
}

static void add_miss(struct relative_misses *misses, const struct span *miss)
{
    misses->count += miss != NULL;
    misses->time_ns += miss ? span_duration(miss) : 0;
}

static void find_implicit_imports(struct why_answer *answer, const struct span *module)
{
    const struct process *process = module->track->process;
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *import = process->spans[i];
        if (import->category != CATEGORY_IMPORT || !arg_text(import->args, KEY_RELATIVE))
            continue;
        add_miss(&answer->process_misses, import_relative_miss(import));
        if (!arg_is(import->args, KEY_IMPORTER, module->name))
            continue;
        add_miss(&answer->misses, import_relative_miss(import));
        ARENA_APPEND(&answer->arena, answer->implicit, answer->implicit_count, import);
    }
}

struct why_answer why_answer(const struct analysis *analysis, const struct module *module,
                             source_reader *reader)
{
    struct why_answer answer = {.overview = overview_of(analysis),
                                .module = module,
                                .ran = module_ran(module),
                                .loaded = module_is_loaded(module)};
    answer.importers = why_importers(&analysis->graph, module, &answer.importer_count);
    for (size_t i = 0; i < answer.importer_count; i++)
        answer.outside_count += !why_is_inside(&answer.importers[i]);
    answer.lines = lines_answer(&answer.arena, analysis, module);
    answer.finders = load_search(module->span, &answer.finder_count);
    if (module->span)
        find_implicit_imports(&answer, module->span);
    struct savings whole = savings_without(analysis, &module, 1, NULL, 0);
    answer.with_submodules = whole.items->saved;
    savings_free(&whole);
    if (module->state != MODULE_NOT_FOUND)
        find_cuts(analysis, module, &answer.cuts);
    describe_cuts(analysis, &answer.cuts, reader);
    return answer;
}

void why_answer_free(struct why_answer *answer)
{
    free(answer->importers);
    free(answer->finders);
    savings_free(&answer->cuts);
    arena_free(&answer->arena);
}
