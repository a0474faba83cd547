#include "analysis/deferral/plan.h"

#include "analysis/deferral/cycles.h"
#include "analysis/deferral/steps.h"
#include "analysis/graph/entry.h"

enum {
    STEPS_REPLAYED = 30 /* one by one, to look for broken cycles; the rest together */
};

static const char not_offered[] = "the plan does not offer it";

/* The plan has no trial to correct it, so it leaves out what the editor of `fix` would refuse. In
 * the user's code it takes a name that may be read in a hidden way, since `fix` can settle that. */
static bool is_offered(const struct uses *uses, const struct name *name, const bool *is_entry)
{
    const struct statement *statement = name->statement;
    const struct statement_uses *own = &uses->of_statement[statement->index];
    if (!statement_is_editable(statement) || statement->file[0] == '<' || own->guarded ||
        statement->owner == OWNER_STDLIB || verdict_is_in_form(statement) ||
        own->source.use == SOURCE_USE_NONE || own->source.obstacle == OBSTACLE_HARM ||
        (own->source.obstacle && statement->owner == OWNER_USER))
        return false;
    if (name->binding && !own->unwatched && !name->binding->unknown && !is_entry[statement->index])
        return true;
    if (statement->owner != OWNER_USER)
        return false;
    /* The source speaks of a whole statement, of which another name may be the one that is read. */
    return own->source.use == SOURCE_USE_LATER || own->source.use == SOURCE_USE_TYPING ||
           (name->binding && !own->unwatched && own->source.use == SOURCE_USE_AT_IMPORT);
}

/* `offered` has a flag for each name. A statement is in one step only. */
static void add_stage(struct steps *steps, struct deferral *deferral, bool *offered, bool own_only)
{
    bool any = false;
    for (size_t i = 0; i < deferral->name_count; i++) {
        struct name *name = &deferral->names[i];
        bool is_own = name->statement->owner == OWNER_USER;
        name->left = offered[i] && (is_own || !own_only) ? NULL : not_offered;
        any |= offered[i] && is_own == own_only;
    }
    for (size_t i = 0; i < deferral->name_count; i++)
        if (deferral->names[i].committed && !deferral->names[i].left)
            EACH_NAME(name, deferral, deferral->names[i].statement)
    name->left = name->committed ? NULL : not_offered;
    if (any && deferral_choose(deferral))
        steps_add(steps, deferral);
    for (size_t i = 0; i < deferral->name_count; i++)
        offered[i] &= !deferral->names[i].left || deferral->names[i].left == not_offered;
}

static void withdraw(const struct deferral *deferral, const struct statement *statement,
                     bool *offered)
{
    EACH_NAME(name, deferral, statement)
    offered[name - deferral->names] = false;
}

static bool is_wholly_chosen(const struct deferral *deferral, const struct statement *statement)
{
    bool all = true;
    EACH_NAME(name, deferral, statement)
    all &= name->chosen;
    return all;
}

/* Withdraws the statements that would break an import cycle if the user stopped after some step. */
static void withdraw_for_cycles(struct deferral *deferral, const struct steps *steps,
                                size_t own_count, bool *offered)
{
    bool *gone = memory_array(deferral->vertex_count, sizeof *gone);
    uint32_t *deferred = NULL;
    size_t count = 0;
    for (size_t number = 1; number <= steps->count; number++) {
        const struct step *step = &steps->items[number - 1];
        for (size_t i = 0; i < step->statement_count; i++)
            if (is_wholly_chosen(deferral,
                                 deferral->analysis->profile.statements[step->statements[i]]))
                APPEND(deferred, count, step->statements[i]);
        for (size_t i = 0; i < step->vertex_count; i++)
            gone[step->vertices[i]] = true;
        if (number > STEPS_REPLAYED && number != own_count && number != steps->count)
            continue;
        const struct statement *cause =
            cycle_broken(deferral, (struct indexes){deferred, count}, gone).cause;
        if (cause)
            withdraw(deferral, cause, offered);
    }
    free(deferred);
    free(gone);
}

/* False if a statement in the steps had to be withdrawn. */
static bool draft(struct steps *steps, size_t *own_count, struct deferral *deferral, bool *offered)
{
    for (size_t i = 0; i < deferral->name_count; i++)
        deferral->names[i].chosen = deferral->names[i].committed = false;
    arena_free(&steps->arena);
    *steps = (struct steps){0};
    add_stage(steps, deferral, offered, true);
    *own_count = steps->count;
    add_stage(steps, deferral, offered, false);
    steps_find_losses(steps, deferral);
    withdraw_for_cycles(deferral, steps, *own_count, offered);
    for (size_t i = 0; i < deferral->name_count; i++)
        if (deferral->names[i].chosen && !offered[i])
            return false;
    return true;
}

static struct plan_edit *describe_edit(struct deferral *deferral, const struct statement *statement,
                                       struct arena *arena)
{
    struct plan_edit *edit = arena_array(arena, 1, sizeof *edit);
    edit->judgement = verdict_on_chosen(deferral, statement, arena);
    edit->is_partial = !is_wholly_chosen(deferral, statement);
    EACH_NAME(name, deferral, statement)
    {
        if (name->chosen)
            ARENA_APPEND(arena, edit->names, edit->name_count, name->bound);
    }
    return edit;
}

/* Of the steps from `first` up to `end`, together. */
static struct saving describe_steps(struct plan *plan, struct deferral *deferral,
                                    const struct step *steps, size_t count)
{
    const struct analysis *analysis = deferral->analysis;
    uint32_t *statements = NULL, *nodes = NULL;
    size_t statement_count = 0, node_count = 0;
    struct judgement worst = {VERDICT_UNKNOWN, .reason = "it names no statement"};
    for (size_t number = 0; number < count; number++) {
        const struct step *step = &steps[number];
        for (size_t i = 0; i < step->statement_count; i++) {
            const struct judgement *each = &plan->edits[step->statements[i]]->judgement;
            worst = !statement_count || each->verdict > worst.verdict ? *each : worst;
            APPEND(statements, statement_count, step->statements[i]);
        }
        for (size_t i = 0; i < step->vertex_count; i++)
            if (step->vertices[i] < analysis->graph.node_count)
                APPEND(nodes, node_count, step->vertices[i]);
    }
    struct saving saving =
        saving_of_loss(analysis, &plan->storage, (struct indexes){statements, statement_count},
                       (struct indexes){nodes, node_count});
    saving.judgement = worst;
    free(statements);
    free(nodes);
    return saving;
}

static void describe(struct plan *plan, struct deferral *deferral, const struct steps *steps)
{
    const struct profile *profile = &deferral->analysis->profile;
    struct arena *arena = &plan->storage.arena;
    plan->edits = arena_array(arena, profile->statement_count, sizeof *plan->edits);
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++)
        if (name->chosen && !plan->edits[name->statement->index])
            plan->edits[name->statement->index] = describe_edit(deferral, name->statement, arena);
    bool *counted = arena_array(arena, profile->module_count, sizeof *counted);
    struct cost total = {0};
    for (size_t i = 0; i < steps->count; i++) {
        struct saving saving = describe_steps(plan, deferral, &steps->items[i], 1);
        total.time_ns += saving.saved.time_ns;
        total.memory_kb += saving.saved.memory_kb;
        for (size_t j = 0; j < saving.module_count; j++) {
            total.modules += !counted[saving.modules[j]->index];
            counted[saving.modules[j]->index] = true;
        }
        ARENA_APPEND(arena, plan->steps, plan->step_count, (struct plan_step){saving, total});
    }
    plan->whole = describe_steps(plan, deferral, steps->items, steps->count);
}

static void keep_graph(struct plan *plan, const struct deferral *deferral)
{
    const struct analysis *analysis = deferral->analysis;
    struct arena *arena = &plan->storage.arena;
    struct plan_graph *kept = &plan->graph;
    uint32_t *numbers = memory_array(deferral->vertex_count, sizeof *numbers);
    uint32_t *places = memory_array(analysis->profile.statement_count, sizeof *places);
    kept->gain_ns = arena_array(arena, deferral->vertex_count, sizeof *kept->gain_ns);
    for (size_t i = 0; i < deferral->vertex_count; i++) {
        if (i && !deferral->gone[i])
            continue;
        numbers[i] = (uint32_t)kept->node_count;
        kept->gain_ns[kept->node_count] = deferral->gain_ns[i];
        ARENA_APPEND(arena, kept->nodes, kept->node_count,
                     i && i < analysis->graph.node_count ? analysis->graph.nodes[i] : NULL);
    }
    for (uint32_t i = 0; i < plan->whole.statement_count; i++)
        places[plan->whole.labels[i]] = i;
    for (const struct arc *old = deferral->arcs; old && old < deferral->arcs + deferral->arc_count;
         old++) {
        const struct name *name = deferral_name_of_arc(deferral, old);
        uint32_t label = name && name->chosen ? places[name->statement->index] : NO_INDEX;
        if (numbers[old->to] && digraph_reaches(&deferral->digraph, old->from) &&
            digraph_reaches(&deferral->digraph, old->also))
            ARENA_APPEND(
                arena, kept->arcs, kept->arc_count,
                (struct arc){
                    numbers[old->from], numbers[old->to], {label, NO_INDEX}, numbers[old->also]});
    }
    free(numbers);
    free(places);
}

struct plan plan_build(const struct analysis *analysis)
{
    struct deferral *deferral = deferral_of(analysis);
    bool *is_entry = entry_statements(analysis);
    bool *offered = memory_array(deferral->name_count, sizeof *offered);
    for (size_t i = 0; i < deferral->name_count; i++)
        offered[i] = is_offered(uses_of(analysis), &deferral->names[i], is_entry);
    struct plan plan = {0};
    struct steps steps = {0};
    while (!draft(&steps, &plan.own_step_count, deferral, offered))
        continue;
    describe(&plan, deferral, &steps);
    keep_graph(&plan, deferral);
    arena_free(&steps.arena);
    free(offered);
    free(is_entry);
    return plan;
}

void plan_free(struct plan *plan)
{
    savings_free(&plan->storage);
}
