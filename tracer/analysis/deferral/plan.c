#include "analysis/deferral/plan.h"

#include "analysis/deferral/cycles.h"
#include "analysis/deferral/hoist.h"
#include "analysis/deferral/steps.h"
#include "analysis/graph/entry.h"

enum {
    STEPS_REPLAYED = 30 /* one by one, to look for broken cycles; the rest together */
};

/* A reason to leave a name that holds only for one call of add_stage. */
static const char other_stage[] = "it is for another stage of the plan";

static const char *doubt_about(const struct uses *uses, const struct name *name, bool is_entry)
{
    const struct statement_uses *own = &uses->of_statement[name->statement->index];
    if (own->source.use == SOURCE_USE_NONE || is_entry)
        return "no code reads it, so it may be there for its effect";
    if (own->source.may_harm)
        return own->source.reason;
    if (own->source.caught)
        return own->source.caught;
    if (own->guarded)
        return "it is in a try or with block";
    if (!name->binding || own->unwatched)
        return own->unwatched ? own->unwatched : "its uses were not recorded";
    return name->is_read_by_body ? "its module uses it as it loads" : name->binding->unknown;
}

static void set_up_names(struct deferral *deferral, bool has_editor)
{
    const struct uses *uses = uses_of(deferral->analysis);
    bool *is_entry = entry_statements(deferral->analysis);
    for (size_t i = 0; i < deferral->name_count; i++) {
        struct name *name = &deferral->names[i];
        const struct statement *statement = name->statement;
        name->doubt = doubt_about(uses, name, is_entry[statement->index]);
        name->left = !statement_is_editable(statement) || statement->file[0] == '<' ||
                             statement->owner == OWNER_STDLIB
                         ? "it is in no file that could be edited"
                         : verdict_of_form(statement);
        if (!has_editor || name->left || statement->owner != OWNER_USER)
            deferral_skip_editor(name);
    }
    free(is_entry);
}

static bool is_in_a_step(const struct deferral *deferral, const struct statement *statement)
{
    bool any = false;
    EACH_NAME(name, deferral, statement)
    any |= name->committed;
    return any;
}

/* Adds the steps in the user's code, or those that need an edit to a library. A statement is in one
 * step only. */
static void add_stage(struct steps *steps, struct deferral *deferral, plan_editor *editor,
                      bool own_only)
{
    bool any = false;
    for (size_t i = 0; i < deferral->name_count; i++) {
        struct name *name = &deferral->names[i];
        bool is_own = name->statement->owner == OWNER_USER;
        if (!name->left && ((own_only && !is_own) || is_in_a_step(deferral, name->statement)))
            name->left = other_stage;
        any |= !name->left && is_own == own_only;
    }
    if (any && editor)
        editor(deferral);
    else if (any)
        deferral_choose(deferral);
    if (any)
        steps_add(steps, deferral);
    for (size_t i = 0; i < deferral->name_count; i++)
        if (deferral->names[i].left == other_stage)
            deferral->names[i].left = NULL;
}

static bool is_wholly_chosen(const struct deferral *deferral, const struct statement *statement)
{
    bool all = true;
    EACH_NAME(name, deferral, statement)
    all &= name->chosen;
    return all;
}

/* Leaves the statements that would break an import cycle if the user stopped after some step.
 * Returns whether there were any. */
static bool leave_for_cycles(struct deferral *deferral, const struct steps *steps, size_t own_count)
{
    bool any = false;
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
        any |= cause && deferral_leave(deferral, cause, "it keeps an import cycle in order");
    }
    free(deferred);
    free(gone);
    return any;
}

/* False if a statement in the steps had to be left. */
static bool draft(struct steps *steps, size_t *own_count, struct deferral *deferral,
                  plan_editor *editor)
{
    for (size_t i = 0; i < deferral->name_count; i++)
        deferral->names[i].chosen = deferral->names[i].committed = false;
    arena_free(&steps->arena);
    *steps = (struct steps){0};
    add_stage(steps, deferral, editor, true);
    *own_count = steps->count;
    add_stage(steps, deferral, editor, false);
    steps_find_losses(steps, deferral);
    return !leave_for_cycles(deferral, steps, *own_count);
}

static struct plan_edit *describe_edit(struct deferral *deferral, const struct statement *statement,
                                       struct arena *arena)
{
    struct plan_edit *edit = arena_array(arena, 1, sizeof *edit);
    edit->judgement = verdict_on_chosen(deferral, statement, arena);
    edit->is_partial = !is_wholly_chosen(deferral, statement);
    EACH_NAME(name, deferral, statement)
    {
        if (!name->chosen)
            continue;
        ARENA_APPEND(arena, edit->names, edit->name_count, name->bound);
        edit->with = edit->with ? edit->with : name->with;
    }
    for (size_t i = 0; i < deferral->hoisted_count; i++)
        if (hoist_place(deferral, deferral->hoisted[i], statement))
            edit->with =
                arena_printf(arena, "%s%s`import %s` in its place", edit->with ? edit->with : "",
                             edit->with ? " and " : "", deferral->hoisted[i]->name);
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

struct plan plan_build(const struct analysis *analysis, plan_editor *editor)
{
    struct plan plan = {.model = memory_array(1, sizeof *plan.model)};
    deferral_build(plan.model, analysis, FOR_PLAN);
    set_up_names(plan.model, editor);
    struct steps steps = {0};
    while (!draft(&steps, &plan.own_step_count, plan.model, editor))
        continue;
    describe(&plan, plan.model, &steps);
    keep_graph(&plan, plan.model);
    arena_free(&steps.arena);
    return plan;
}

void plan_free(struct plan *plan)
{
    deferral_free(plan->model);
    free(plan->model);
    savings_free(&plan->storage);
}
