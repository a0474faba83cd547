#include <string.h>

#include "analysis/describe.h"
#include "analysis/uses/index.h"
#include "analysis/uses/order.h"

const char *const verdict_names[VERDICT_COUNT] = {"deferrable", "unknown", "needed"};

/* What is taken to be deferred. The flags may be NULL. */
struct premise {
    const struct analysis *analysis;
    const bool *deferred, *unloaded;
    bool names_only;
    const struct never_used *others; /* if all that can be is deferred as well */
};

struct grounds {
    enum verdict verdict;
    const char *reason; /* unless there is a use, an effect or a cycle */
    const struct use *use;
    int64_t line; /* of a use that the parser found */
    const struct outside_effect *effect;
    const struct edge *cycle; /* that would come too early */
};

static bool is_unloaded(const struct premise *premise, const struct module *module)
{
    return module && premise->unloaded && premise->unloaded[module->index];
}

static bool counts(const struct premise *premise, const struct use *use)
{
    if (is_unloaded(premise, use->during))
        return false;
    if (premise->others && ((use->during && premise->others->has_module[use->during->index]) ||
                            (use->feeds && !use->feeds->is_used)))
        return false;
    if (use->submodule)
        return !premise->names_only && is_unloaded(premise, use->submodule);
    return !use->feeds || !premise->deferred || !premise->deferred[use->feeds->statement->index];
}

/* A use proper says more than a `from` import that passes the name on. */
static const struct use *use_that_counts(const struct premise *premise,
                                         const struct statement_uses *own)
{
    const struct use *found = NULL;
    for (size_t i = 0; i < own->use_count; i++) {
        if (!counts(premise, own->uses[i]))
            continue;
        if (own->uses[i]->binding && !own->uses[i]->feeds)
            return own->uses[i];
        found = found ? found : own->uses[i];
    }
    return found;
}

static const struct outside_effect *effect_that_counts(const struct premise *premise,
                                                       const struct statement_uses *own)
{
    for (size_t i = 0; !premise->names_only && i < own->effect_count; i++) {
        const struct outside_effect *effect = own->effects[i];
        bool on_deferred =
            effect->on && premise->others && premise->others->has_module[effect->on->index];
        if (is_unloaded(premise, effect->of) && !is_unloaded(premise, effect->on) && !on_deferred)
            return effect;
    }
    return NULL;
}

/* An `import a.b` that nothing reads is the idiom for an effect. Any other plugin registers itself
 * with code that stays, which it must first import. */
static bool may_register(const struct premise *premise, const struct statement *statement)
{
    if (strchr(statement->target, '.') && !arg_list(statement->span->args, KEY_FROMLIST)->count)
        return true;
    const struct graph *graph = &premise->analysis->graph;
    struct indexes arcs = arcs_in_group(&graph->digraph.labelled, statement->index);
    for (size_t i = 0; i < arcs.count; i++) {
        const struct node *target = graph->nodes[graph->arcs[arcs.items[i]].to];
        if (!is_unloaded(premise, target->module))
            continue;
        struct indexes onward = arcs_in_group(&graph->digraph.leaving, target->index);
        for (size_t j = 0; j < onward.count; j++) {
            const struct module *module = graph->nodes[graph->arcs[onward.items[j]].to]->module;
            if (module && module->owner != OWNER_STDLIB && !is_unloaded(premise, module))
                return true;
        }
    }
    return false;
}

/* Those that the form of the statement settles. Otherwise there is no reason. */
static struct grounds grounds_in_form(const struct statement *statement)
{
    const struct args *args = statement->span->args;
    if (arg_is(args, KEY_VIA, via_names[VIA_LAZY]))
        return (struct grounds){VERDICT_NEEDED, .reason = "it is lazy already, and was used"};
    if (arg_text(args, KEY_FUNCTION))
        return (struct grounds){VERDICT_NEEDED, .reason = "it is in a function or class that ran"};
    if (!arg_is(args, KEY_VIA, via_names[VIA_STATEMENT]))
        return (struct grounds){VERDICT_UNKNOWN, .reason = "it is a call, not a statement"};
    if (string_list_has(arg_list(args, KEY_FROMLIST), "*"))
        return (struct grounds){VERDICT_UNKNOWN,
                                .reason = "`import *` cannot be deferred as it is"};
    if (strcmp(statement->target, "__future__") == 0)
        return (struct grounds){VERDICT_NEEDED, .reason = "it directs the compiler"};
    return (struct grounds){0};
}

static const char *why_unread(const struct analysis *analysis, const struct statement *statement)
{
    if (statement->file[0] == '<')
        return "the code is in no file, so its source cannot be read";
    return uses_may_read(analysis, statement)
               ? "its source was not read: --without reads it"
               : "it is in a library, whose source only --uses and --without read";
}

static struct grounds grounds_in_source(const struct analysis *analysis,
                                        const struct statement *statement)
{
    const struct statement_uses *own = &uses_of(analysis)->of_statement[statement->index];
    const struct source_reading *source = &own->source;
    if (source->use == SOURCE_USE_AT_IMPORT)
        return (struct grounds){VERDICT_NEEDED, source->reason, .line = source->line};
    if (own->guarded)
        return (struct grounds){VERDICT_UNKNOWN, .reason = "it is in a try or with block"};
    if (source->use == SOURCE_USE_TYPING)
        return (struct grounds){VERDICT_DEFERRABLE, source->reason, .line = source->line};
    const char *reason = own->unwatched ? own->unwatched : source->reason;
    return (struct grounds){VERDICT_UNKNOWN, reason ? reason : why_unread(analysis, statement),
                            .line = own->unwatched ? 0 : source->line};
}

static struct grounds grounds_for(const struct premise *premise, const struct statement *statement)
{
    const struct statement_uses *own = &uses_of(premise->analysis)->of_statement[statement->index];
    struct grounds grounds = grounds_in_form(statement);
    const struct use *use =
        grounds.verdict == VERDICT_NEEDED ? NULL : use_that_counts(premise, own);
    if (use)
        return (struct grounds){VERDICT_NEEDED, .use = use};
    if (grounds.reason)
        return grounds;
    if (!own->bindings || own->unwatched || own->guarded)
        return grounds_in_source(premise->analysis, statement);
    for (size_t i = 0; i < own->binding_count; i++)
        if (own->bindings[i].unknown)
            return (struct grounds){VERDICT_UNKNOWN, .reason = own->bindings[i].unknown};
    const struct outside_effect *effect = effect_that_counts(premise, own);
    if (effect)
        return (struct grounds){VERDICT_UNKNOWN, .effect = effect};
    if (own->source.use == SOURCE_USE_NONE && may_register(premise, statement))
        return (struct grounds){VERDICT_UNKNOWN,
                                .reason = "no code reads it, so it may be there for its effect"};
    if (own->source.use == SOURCE_USE_NONE)
        return (struct grounds){.reason = "no code reads it: delete it, unless it has an effect"};
    for (size_t i = 0; i < own->use_count; i++)
        if (own->uses[i]->binding)
            return (struct grounds){.reason = "only code that would be deferred too used it"};
    return (struct grounds){.reason = "this run never used it"};
}

/* A statement whose own module can be deferred is judged as if that loaded. */
static struct grounds grounds_with_others(struct premise premise, const struct statement *statement)
{
    struct grounds alone = grounds_for(&premise, statement);
    if (!alone.use || !uses_recorded(premise.analysis))
        return alone;
    premise.others = uses_never_used(premise.analysis);
    const struct module *holder =
        profile_module_of(&premise.analysis->profile, statement->span->module);
    if (holder && premise.others->has_module[holder->index])
        return alone;
    struct grounds together = grounds_for(&premise, statement);
    alone.verdict = together.verdict == VERDICT_DEFERRABLE ? VERDICT_DEFERRABLE : alone.verdict;
    return together.effect ? together : alone;
}

/* An extension has no lines. */
static const char *describe_place(struct arena *arena, const struct process *process,
                                  const char *file, int64_t line)
{
    const char *path = words_path(process, file ? file : "?");
    return line ? arena_printf(arena, "%s:%lld", path, (long long)line) : path;
}

static const char *describe_use(struct arena *arena, const struct process *process,
                                const struct use *use)
{
    const char *place = describe_place(arena, process, use->file, use->line);
    if (use->submodule)
        return arena_printf(arena, "`%s` is read at %s, which relies on this import to load it",
                            use->submodule->name, place);
    const char *name = use->name;
    if (use->feeds)
        return arena_printf(arena, "`%s` is imported from this module at %s", name, place);
    return arena_printf(arena, "`%s` is used at %s%s%s%s", name, place,
                        use->during ? ", while " : "", use->during ? use->during->name : "",
                        use->during ? " loads" : "");
}

/* A module stays unloaded if all of its nodes do. */
static void find_unloaded(const struct analysis *analysis, struct indexes statements,
                          bool *unloaded)
{
    const struct graph *graph = &analysis->graph;
    struct indexes lost = digraph_lost(&graph->digraph, (struct indexes){0}, statements);
    bool *is_lost = memory_array(graph->node_count, sizeof *is_lost);
    for (size_t i = 0; i < lost.count; i++)
        is_lost[lost.items[i]] = true;
    memset(unloaded, 0, analysis->profile.module_count * sizeof *unloaded);
    for (size_t i = 0; i < lost.count; i++) {
        const struct module *module = graph->nodes[lost.items[i]]->module;
        const struct node *node = module ? graph->first_node_of[module->index] : NULL;
        while (node && is_lost[node->index])
            node = node->next_of_module;
        if (module)
            unloaded[module->index] = !node;
    }
    free(is_lost);
}

static struct judgement judgement_on_risk(const struct statement *statement, struct grounds grounds,
                                          struct arena *arena)
{
    const struct outside_effect *effect = grounds.effect;
    const char *file = effect ? effect->file : grounds.cycle->statement->file;
    int64_t line = effect ? effect->line : grounds.cycle->statement->line;
    const char *place = describe_place(arena, statement->span->track->process, file, line);
    const char *reason =
        !effect ? arena_printf(arena, "it keeps a cycle in order: %s would find %s half run", place,
                               grounds.cycle->to->module->name)
        : effect->target
            ? arena_printf(arena, "it may be there for its effect: %s acts on `%s`", place,
                           effect->target)
            : arena_printf(arena, "%s may have registered itself, since its code ran at %s",
                           effect->of->name, place);
    return (struct judgement){grounds.verdict, statement, reason, file, line, false};
}

static struct judgement judgement_on(const struct statement *statement, struct grounds grounds,
                                     struct arena *arena)
{
    if (grounds.effect || grounds.cycle)
        return judgement_on_risk(statement, grounds, arena);
    if (!grounds.use)
        return (struct judgement){grounds.verdict, statement,
                                  grounds.reason,  grounds.line ? statement->file : NULL,
                                  grounds.line,    false};
    bool needs_others = grounds.verdict == VERDICT_DEFERRABLE;
    const char *reason = describe_use(arena, statement->span->track->process, grounds.use);
    return (struct judgement){grounds.verdict,
                              statement,
                              needs_others ? arena_printf(arena, "%s: defer that too", reason)
                                           : reason,
                              grounds.use->file,
                              grounds.use->line,
                              needs_others};
}

/* For each statement, with all of them deferred. The caller frees the array. */
static struct grounds *grounds_together(const struct analysis *analysis, struct indexes statements)
{
    const struct profile *profile = &analysis->profile;
    bool *deferred = memory_array(profile->statement_count, sizeof *deferred);
    bool *unloaded = memory_array(profile->module_count, sizeof *unloaded);
    for (size_t i = 0; i < statements.count; i++)
        deferred[statements.items[i]] = true;
    if (uses_of(analysis)->has_evidence)
        find_unloaded(analysis, statements, unloaded);

    struct premise premise = {analysis, deferred, unloaded, false, NULL};
    struct grounds *all = memory_array(statements.count, sizeof *all);
    bool stands = uses_of(analysis)->has_evidence;
    for (size_t i = 0; i < statements.count; i++) {
        all[i] = grounds_with_others(premise, profile->statements[statements.items[i]]);
        stands &= all[i].verdict == VERDICT_DEFERRABLE && !all[i].use;
    }
    struct reordering broken = stands ? order_broken(analysis, deferred) : (struct reordering){0};
    for (size_t i = 0; broken.cause && i < statements.count; i++)
        if (statements.items[i] == broken.cause->index)
            all[i] = (struct grounds){VERDICT_UNKNOWN, .cycle = broken.edge};
    free(deferred);
    free(unloaded);
    return all;
}

struct judgement uses_judge(const struct analysis *analysis, struct indexes statements,
                            struct arena *arena)
{
    if (!statements.count)
        return (struct judgement){VERDICT_UNKNOWN, .reason = "it names no statement"};
    struct grounds *all = grounds_together(analysis, statements);
    size_t worst = 0;
    bool needs_others = false;
    for (size_t i = 0; i < statements.count; i++) {
        needs_others |= all[i].use && all[i].verdict == VERDICT_DEFERRABLE;
        if (all[i].verdict > all[worst].verdict ||
            (all[i].verdict == all[worst].verdict && all[i].use && !all[worst].use))
            worst = i;
    }
    struct judgement judgement =
        judgement_on(analysis->profile.statements[statements.items[worst]], all[worst], arena);
    judgement.needs_others = needs_others;
    free(all);
    return judgement;
}

struct judgement *uses_judge_each(const struct analysis *analysis, struct indexes statements,
                                  struct arena *arena)
{
    struct grounds *all = grounds_together(analysis, statements);
    struct judgement *each = arena_array(arena, statements.count, sizeof *each);
    for (size_t i = 0; i < statements.count; i++)
        each[i] = judgement_on(analysis->profile.statements[statements.items[i]], all[i], arena);
    free(all);
    return each;
}

enum verdict uses_verdict_given(const struct analysis *analysis, const struct statement *statement,
                                const bool *deferred, const bool *unloaded)
{
    return grounds_for(&(struct premise){analysis, deferred, unloaded, false, NULL}, statement)
        .verdict;
}

void uses_keep_deferrable(const struct analysis *analysis, bool *deferred, enum verdict worst)
{
    const struct profile *profile = &analysis->profile;
    uint32_t *labels = memory_array(profile->statement_count, sizeof *labels);
    bool *unloaded = memory_array(profile->module_count, sizeof *unloaded);
    /* A submodule may yet load for another reason, so its readers are heard last, as are effects.
     */
    struct premise premise = {analysis, deferred, unloaded, true, NULL};
    for (;;) {
        size_t count = 0, cleared = 0;
        for (uint32_t i = 0; i < profile->statement_count; i++)
            if (deferred[i])
                labels[count++] = i;
        find_unloaded(analysis, (struct indexes){labels, count}, unloaded);
        for (size_t i = 0; i < count; i++) {
            deferred[labels[i]] =
                grounds_for(&premise, profile->statements[labels[i]]).verdict <= worst;
            cleared += !deferred[labels[i]];
        }
        if (!cleared && !premise.names_only)
            break;
        premise.names_only = cleared;
    }
    free(labels);
    free(unloaded);
}

bool uses_may_read(const struct analysis *analysis, const struct statement *statement)
{
    return statement->owner == OWNER_USER || uses_recorded(analysis);
}

bool uses_wants_source(const struct analysis *analysis, const struct statement *statement)
{
    const struct statement_uses *own = &uses_of(analysis)->of_statement[statement->index];
    if (own->source.use != SOURCE_USE_UNREAD || !statement_is_editable(statement) ||
        statement->file[0] == '<' || grounds_in_form(statement).reason)
        return false;
    const struct module *holder = profile_module_of(&analysis->profile, statement->span->module);
    for (size_t i = 0; i < own->use_count; i++) {
        const struct use *use = own->uses[i];
        if (use->binding && !use->feeds && (!use->during || use->during == holder))
            return false;
    }
    return true;
}
