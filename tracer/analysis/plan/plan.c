#include "analysis/plan/plan.h"

#include <string.h>

#include "analysis/graph/entry.h"
#include "analysis/plan/demand.h"
#include "analysis/plan/steps.h"
#include "analysis/uses/index.h"
#include "analysis/uses/order.h"

enum {
    STEPS_REPLAYED = 30 /* one by one; the rest together */
};

struct list {
    uint32_t *items;
    size_t count;
};

static struct indexes indexes_of(struct list list)
{
    return (struct indexes){list.items, list.count};
}

/* A list for each step, and then one of them all. */
static struct list *lists_by_step(struct arena *arena, const uint32_t *step_of, size_t count,
                                  size_t step_count)
{
    struct list *lists = arena_array(arena, step_count + 1, sizeof *lists);
    for (uint32_t i = 0; i < count; i++) {
        if (step_of[i] != NO_INDEX) {
            ARENA_APPEND(arena, lists[step_of[i]].items, lists[step_of[i]].count, i);
            ARENA_APPEND(arena, lists[step_count].items, lists[step_count].count, i);
        }
    }
    return lists;
}

static void describe_steps(struct plan *plan, const struct analysis *analysis,
                           const struct steps *steps, const uint32_t *lost_at)
{
    struct arena *arena = &plan->storage.arena;
    const struct list *labels =
        lists_by_step(arena, steps->of_label, analysis->profile.statement_count, steps->count);
    const struct list *nodes =
        lists_by_step(arena, lost_at, analysis->graph.node_count, steps->count);
    bool *counted = arena_array(arena, analysis->profile.module_count, sizeof *counted);
    struct cost total = {0};
    plan->steps = arena_array(arena, steps->count, sizeof *plan->steps);
    plan->step_count = steps->count;
    for (size_t i = 0; i < steps->count; i++) {
        struct saving saving =
            saving_of_loss(analysis, &plan->storage, indexes_of(labels[i]), indexes_of(nodes[i]));
        total.time_ns += saving.saved.time_ns;
        total.memory_kb += saving.saved.memory_kb;
        for (size_t j = 0; j < saving.module_count; j++) {
            total.modules += !counted[saving.modules[j]->index];
            counted[saving.modules[j]->index] = true;
        }
        plan->steps[i] = (struct plan_step){saving, total};
    }
    plan->whole = saving_of_loss(analysis, &plan->storage, indexes_of(labels[steps->count]),
                                 indexes_of(nodes[steps->count]));
}

static void keep_graph(struct plan *plan, const struct graph *graph, const struct digraph *full,
                       const uint32_t *lost_at)
{
    struct arena *arena = &plan->storage.arena;
    struct plan_graph *kept = &plan->graph;
    uint32_t *nodes = memory_array(full->node_count, sizeof *nodes);
    uint32_t *places = memory_array(full->label_count, sizeof *places); /* one more than each */
    ARENA_APPEND(arena, kept->nodes, kept->node_count, NULL);
    for (size_t i = 0; i < full->node_count; i++) {
        if (lost_at[i] != NO_INDEX) {
            nodes[i] = (uint32_t)kept->node_count;
            ARENA_APPEND(arena, kept->nodes, kept->node_count,
                         i < graph->node_count ? graph->nodes[i] : NULL);
        }
    }
    for (uint32_t i = 0; i < plan->whole.statement_count; i++)
        places[plan->whole.labels[i]] = i + 1;
    struct lookup seen = {0};
    for (size_t index = 0; index < full->arc_count; index++) {
        const struct arc *old = &full->arcs[index];
        struct arc arc = {nodes[old->from], nodes[old->to], .also = nodes[old->also]};
        for (size_t i = 0; i < COUNT_OF(arc.labels); i++)
            arc.labels[i] = old->labels[i] == NO_INDEX ? NO_INDEX : places[old->labels[i]] - 1;
        struct lookup_key key = {(uintptr_t)((uint64_t)arc.from << 32 | arc.to), arc.also,
                                 (uintptr_t)((uint64_t)arc.labels[0] << 32 | arc.labels[1])};
        if (arc.to && digraph_reaches(full, old->from) && digraph_reaches(full, old->also) &&
            !lookup_get(&seen, key)) {
            lookup_put(&seen, key, plan);
            ARENA_APPEND(arena, kept->arcs, kept->arc_count, arc);
        }
    }
    lookup_free(&seen);
    free(nodes);
    free(places);
}

/* A step may need those before it, so only the whole is judged. */
static void judge(struct plan *plan, const struct analysis *analysis)
{
    struct saving *whole = &plan->whole;
    whole->judgement = uses_judge(analysis, (struct indexes){whole->labels, whole->statement_count},
                                  &plan->storage.arena);
    plan->verdict = whole->judgement.verdict;
    for (size_t i = 0; i < plan->step_count; i++)
        plan->steps[i].saving.judgement =
            (struct judgement){plan->verdict, plan->steps[i].saving.statements[0],
                               .reason = plan->verdict == VERDICT_DEFERRABLE
                                             ? "no code that would still run uses it"
                                             : "the trace does not show whether start-up uses it"};
}

static struct plan draft(const struct analysis *analysis, const bool *allowed, enum verdict worst)
{
    const struct profile *profile = &analysis->profile;
    size_t count = profile->statement_count;
    struct plan plan = {0};
    struct arena arena = {0};
    bool *any = memcpy(arena_array(&arena, count, sizeof *any), allowed, count * sizeof *any);
    bool *own = arena_array(&arena, count, sizeof *own);
    uses_keep_deferrable(analysis, any, worst);
    for (size_t i = 0; i < count; i++)
        own[i] = any[i] && profile->statements[i]->owner == OWNER_USER;
    uses_keep_deferrable(analysis, own, worst);

    struct demand demand;
    demand_build(&demand, analysis, any, own);
    int64_t *weights = arena_array(&arena, demand.digraph.node_count, sizeof *weights);
    for (size_t i = 1; i < analysis->graph.node_count; i++)
        weights[i] = analysis->graph.nodes[i]->self.time_ns;
    struct steps steps = {arena_array(&arena, count, sizeof(uint32_t)), 0};
    for (size_t i = 0; i < count; i++)
        steps.of_label[i] = NO_INDEX;
    steps_extend(&steps, &demand.digraph, weights, own);
    plan.own_step_count = steps.count;
    steps_extend(&steps, &demand.digraph, weights, any);

    uint32_t *lost_at = steps_of_nodes(&steps, &demand.digraph);
    describe_steps(&plan, analysis, &steps, lost_at);
    keep_graph(&plan, &analysis->graph, &demand.digraph, lost_at);
    judge(&plan, analysis);
    free(lost_at);
    demand_free(&demand);
    arena_free(&arena);
    return plan;
}

/* Takes out of `allowed` the statements that would upset an import cycle, after some step. */
static bool forbid_reordering(const struct analysis *analysis, const struct plan *plan,
                              bool *allowed)
{
    bool *deferred = memory_array(analysis->profile.statement_count, sizeof *deferred);
    bool any = false;
    for (size_t i = 0; i < plan->step_count; i++) {
        const struct saving *step = &plan->steps[i].saving;
        for (size_t j = 0; j < step->statement_count; j++)
            deferred[step->labels[j]] = true;
        if (i >= STEPS_REPLAYED && i + 1 != plan->own_step_count && i + 1 != plan->step_count)
            continue;
        for (const struct statement *cause; (cause = order_broken(analysis, deferred).cause);) {
            allowed[cause->index] = deferred[cause->index] = false;
            any = true;
        }
    }
    free(deferred);
    return any;
}

struct plan plan_among(const struct analysis *analysis, const bool *allowed, enum verdict worst)
{
    size_t count = analysis->profile.statement_count;
    bool *left = memcpy(memory_array(count, sizeof *left), allowed, count * sizeof *left);
    struct plan plan = draft(analysis, left, worst);
    while (forbid_reordering(analysis, &plan, left)) {
        plan_free(&plan);
        plan = draft(analysis, left, worst);
    }
    free(left);
    return plan;
}

static bool source_allows(const struct statement_uses *uses)
{
    return !uses->guarded &&
           (uses->source.use == SOURCE_USE_LATER || uses->source.use == SOURCE_USE_TYPING);
}

/* Deferring the import of the whole program is no advice, unless little else can be deferred. */
static struct plan past_the_entry(const struct analysis *analysis, struct plan plan, bool *allowed,
                                  enum verdict worst)
{
    bool *is_entry = entry_statements(analysis), holds_one = false;
    for (size_t i = 0; i < plan.whole.statement_count; i++)
        holds_one |= is_entry[plan.whole.labels[i]];
    for (size_t i = 0; i < analysis->profile.statement_count; i++)
        allowed[i] &= !is_entry[i];
    free(is_entry);
    if (!holds_one)
        return plan;
    struct plan inner = plan_among(analysis, allowed, worst);
    bool better = inner.whole.saved.time_ns >= plan.whole.saved.time_ns / 2;
    plan_free(better ? &plan : &inner);
    return better ? inner : plan;
}

struct plan plan_build(const struct analysis *analysis)
{
    const struct profile *profile = &analysis->profile;
    const struct uses *uses = uses_of(analysis);
    bool *allowed = memory_array(profile->statement_count, sizeof *allowed);
    for (size_t i = 0; i < profile->statement_count; i++) {
        const struct statement *statement = profile->statements[i];
        allowed[i] = statement_is_editable(statement) && statement->owner != OWNER_STDLIB &&
                     statement->file[0] != '<' &&
                     (uses->recorded || source_allows(&uses->of_statement[i]));
    }
    enum verdict worst = uses->recorded ? VERDICT_DEFERRABLE : VERDICT_UNKNOWN;
    struct plan plan =
        past_the_entry(analysis, plan_among(analysis, allowed, worst), allowed, worst);
    free(allowed);
    return plan;
}

void plan_free(struct plan *plan)
{
    savings_free(&plan->storage);
}
