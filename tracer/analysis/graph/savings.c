#include "analysis/graph/savings.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/deferral/gain.h"
#include "analysis/graph/digraph.h"
#include "analysis/ranking.h"

static int rising(const void *left, const void *right)
{
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

static struct indexes lost_without(const struct analysis *analysis, struct indexes nodes,
                                   const struct saving *saving)
{
    return digraph_lost(&analysis->graph.digraph, nodes,
                        (struct indexes){saving->labels, saving->statement_count});
}

static struct saving not_yet_valued(const struct analysis *analysis, struct savings *savings,
                                    struct indexes labels)
{
    struct saving saving = {
        .statements = arena_array(&savings->arena, labels.count, sizeof *saving.statements),
        .labels = arena_array(&savings->arena, labels.count, sizeof *saving.labels),
        .statement_count = labels.count,
        .own = true};
    for (size_t i = 0; i < labels.count; i++)
        saving.labels[i] = labels.items[i];
    SORT(saving.labels, labels.count, rising);
    for (size_t i = 0; i < labels.count; i++) {
        const struct statement *statement = analysis->profile.statements[saving.labels[i]];
        saving.statements[i] = statement;
        saving.cumulative_ns += statement->total_ns;
        saving.own &= statement->owner == OWNER_USER;
        saving.in_function |= statement->in_function;
    }
    return saving;
}

struct saving saving_of_labels(const struct analysis *analysis, struct savings *savings,
                               struct indexes labels)
{
    struct saving saving = not_yet_valued(analysis, savings, labels);
    saving.saved = gain_of_nodes(&analysis->graph, analysis->overhead,
                                 lost_without(analysis, (struct indexes){0}, &saving));
    return saving;
}

static void describe(const struct graph *graph, struct savings *savings, struct saving *saving,
                     struct indexes lost)
{
    size_t modules = 0;
    saving->modules = arena_array(&savings->arena, lost.count, sizeof *saving->modules);
    saving->effect_count = saving->module_count = 0;
    saving->self_ns = graph_cost(graph, lost).time_ns;
    for (size_t i = 0; i < lost.count; i++) {
        const struct node *node = graph->nodes[lost.items[i]];
        if (node->self.modules)
            saving->modules[modules++] = node->module;
        for (size_t j = 0; j < node->effect_count; j++)
            ARENA_APPEND(&savings->arena, saving->effects, saving->effect_count, node->effects[j]);
    }
    sort_modules(saving->modules, modules, MEASURE_SELF);
    for (size_t i = 0; i < modules; i++)
        if (i == 0 || saving->modules[i] != saving->modules[i - 1])
            saving->modules[saving->module_count++] = saving->modules[i];
}

void saving_describe(const struct analysis *analysis, struct savings *savings,
                     struct saving *saving)
{
    describe(&analysis->graph, savings, saving,
             lost_without(analysis, (struct indexes){0}, saving));
    saving->judgement = verdict_on(
        analysis, (struct indexes){saving->labels, saving->statement_count}, &savings->arena);
}

struct saving saving_of_loss(const struct analysis *analysis, struct savings *savings,
                             struct indexes labels, struct indexes lost)
{
    struct saving saving = not_yet_valued(analysis, savings, labels);
    saving.saved = gain_of_nodes(&analysis->graph, analysis->overhead, lost);
    describe(&analysis->graph, savings, &saving, lost);
    return saving;
}

struct savings savings_without(const struct analysis *analysis, const struct module *const *modules,
                               size_t module_count, const struct statement *const *statements,
                               size_t statement_count)
{
    const struct graph *graph = &analysis->graph;
    struct savings savings = {0};
    uint32_t *labels = arena_array(&savings.arena, statement_count, sizeof *labels), *nodes = NULL;
    size_t node_count = 0;
    for (size_t i = 0; i < statement_count; i++)
        labels[i] = statements[i]->index;
    struct saving saving =
        saving_of_labels(analysis, &savings, (struct indexes){labels, statement_count});
    for (size_t i = 0; i < module_count; i++)
        saving.cumulative_ns += modules[i]->total_ns;
    for (size_t i = 1; i < graph->node_count; i++)
        for (size_t j = 0; j < module_count; j++)
            if (name_is_within(graph->nodes[i]->module->name, modules[j]->name))
                APPEND(nodes, node_count, (uint32_t)i);
    struct indexes lost = lost_without(analysis, (struct indexes){nodes, node_count}, &saving);
    free(nodes);
    saving.saved = gain_of_nodes(&analysis->graph, analysis->overhead, lost);
    describe(graph, &savings, &saving, lost);
    APPEND(savings.items, savings.count, saving);
    return savings;
}

bool scope_has(const struct profile *profile, enum scope scope, const struct statement *statement)
{
    bool own = statement->owner == OWNER_USER;
    if ((scope != SCOPE_ANY && own == (scope == SCOPE_LIBRARY)) ||
        !statement_is_editable(statement))
        return false;
    if (scope != SCOPE_OWN_OF_LIBRARY)
        return true;
    const struct module *target = profile_module_of(profile, statement->span);
    return target && target->owner != OWNER_USER;
}

bool statement_can_be_deferred(const struct statement *statement)
{
    return statement_is_editable(statement) && !statement->is_indirect &&
           strcmp(statement->target, "__future__") != 0;
}

static void add_singles(const struct analysis *analysis, struct savings *savings, int64_t *alone_ns)
{
    for (uint32_t i = 0; i < analysis->profile.statement_count; i++) {
        const struct statement *statement = analysis->profile.statements[i];
        struct indexes label = {&i, 1};
        struct indexes lost = digraph_lost(&analysis->graph.digraph, (struct indexes){0}, label);
        bool looks_costly = statement->owner == OWNER_USER &&
                            time_is_notable(&analysis->profile, statement->total_ns);
        if ((!lost.count && !looks_costly) || !statement_can_be_deferred(statement))
            continue;
        struct saving saving = not_yet_valued(analysis, savings, label);
        saving.saved = gain_of_nodes(&analysis->graph, analysis->overhead, lost);
        alone_ns[i] = saving.saved.time_ns;
        if (saving.saved.modules || looks_costly)
            APPEND(savings->items, savings->count, saving);
    }
}

static int by_rank(const void *left, const void *right)
{
    const struct saving *a = left, *b = right;
    if (a->own != b->own)
        return a->own ? -1 : 1;
    if (a->saved.time_ns != b->saved.time_ns)
        return a->saved.time_ns > b->saved.time_ns ? -1 : 1;
    return a->cumulative_ns != b->cumulative_ns ? ORDER(b->cumulative_ns, a->cumulative_ns)
                                                : ORDER(a->labels[0], b->labels[0]);
}

static void keep_ranking(struct analysis *analysis)
{
    struct savings savings = {0};
    int64_t *alone_ns = memory_array(analysis->profile.statement_count, sizeof *alone_ns);
    add_singles(analysis, &savings, alone_ns);
    savings_add_groups(analysis, &savings, alone_ns);
    free(alone_ns);
    SORT(savings.items, savings.count, by_rank);
    struct saving *kept = arena_array(&savings.arena, savings.count + 1, sizeof *kept);
    for (size_t i = 0; i < savings.count; i++)
        kept[i] = savings.items[i];
    analysis->ranking = kept;
    analysis->ranking_count = savings.count;
    analysis->ranking_arena = savings.arena;
    free(savings.items);
}

struct savings savings_rank(const struct analysis *analysis)
{
    if (!analysis->ranking)
        keep_ranking((struct analysis *)analysis);
    struct savings copy = {0};
    for (size_t i = 0; i < analysis->ranking_count; i++)
        APPEND(copy.items, copy.count, analysis->ranking[i]);
    return copy;
}

void savings_free(struct savings *savings)
{
    free(savings->items);
    arena_free(&savings->arena);
}

const struct module *saving_leaves_loaded(const struct analysis *analysis,
                                          const struct saving *saving, size_t index)
{
    const struct module *target =
        profile_module_of(&analysis->profile, saving->statements[index]->span);
    bool stays = target && target->state != MODULE_NOT_FOUND && target->state != MODULE_RAISED;
    for (size_t i = 0; stays && i < saving->module_count; i++)
        stays = saving->modules[i] != target;
    for (size_t i = 0; stays && i < index; i++)
        stays = saving->statements[i]->target != target->name;
    return stays ? target : NULL;
}
