/* A verdict supposes that the statements are deferred, works out what is then gone, and asks:
 *
 *  1. Does code that stays read one of the names, or a submodule that is gone? It is needed.
 *  2. Could a read have gone unseen? It is unknown, unless the source settles it.
 *  3. May a module that is gone have acted on one that stays? It is unknown.
 *
 * Otherwise it is deferrable. */
#include "analysis/deferral/verdict.h"

#include <string.h>

#include "analysis/deferral/cycles.h"
#include "analysis/deferral/doubts.h"
#include "analysis/deferral/never_used.h"
#include "analysis/describe.h"

const char *const verdict_names[VERDICT_COUNT] = {"deferrable", "unknown", "needed"};

struct question {
    struct deferral *deferral;
    const struct statement *statement;
    const struct statement_uses *uses;
    const bool *gone;      /* by vertex */
    const bool *also_gone; /* what other edits could take away as well, or NULL */
    bool is_edited;        /* the editor has the say on all that source shows */
    struct arena *arena;
};

static struct question question_on(struct deferral *deferral, const struct statement *statement,
                                   const bool *gone, struct arena *arena)
{
    const struct statement_uses *uses =
        &uses_of(deferral->analysis)->of_statement[statement->index];
    const struct name *first = deferral->first_of[statement->index];
    bool is_edited = deferral->purpose != FOR_VERDICTS && first && !first->skips_editor;
    return (struct question){deferral, statement, uses, gone, NULL, is_edited, arena};
}

static bool goes(const struct question *question, const struct module *module)
{
    return deferral_has_module(question->deferral, question->gone, module);
}

static bool stays(const struct question *question, const struct module *module)
{
    return !goes(question, module) &&
           !(question->also_gone &&
             deferral_has_module(question->deferral, question->also_gone, module));
}

static struct judgement because(const struct question *question, enum verdict verdict,
                                const char *reason)
{
    return (struct judgement){verdict, question->statement, .reason = reason};
}

/* The reason is `before`, the place, and `after`. An extension has no lines. */
static struct judgement because_at(const struct question *question, enum verdict verdict,
                                   const char *file, int64_t line, const char *before,
                                   const char *after)
{
    const char *place = words_path(question->statement->span->track->process, file ? file : "?");
    if (line)
        place = arena_printf(question->arena, "%s:%lld", place, (long long)line);
    const char *reason = arena_printf(question->arena, "%s%s%s", before, place, after);
    return (struct judgement){verdict, question->statement, reason, file, line, false};
}

static struct judgement because_of_read(const struct question *question, const struct use *use)
{
    struct arena *arena = question->arena;
    const char *name = use->submodule ? use->submodule->name : use->name ? use->name : "?";
    const char *how = use->submodule ? "read" : use->feeds ? "imported from this module" : "used";
    const char *after = use->submodule ? ", which relies on this import to load it"
                        : use->during && !use->feeds
                            ? arena_printf(arena, ", while %s loads", use->during->name)
                            : "";
    return because_at(question, VERDICT_NEEDED, use->file, use->line,
                      arena_printf(arena, "`%s` is %s at ", name, how), after);
}

static bool leads_to_gone(const struct question *question, const struct name *name)
{
    const struct deferral *deferral = question->deferral;
    struct indexes leaving = arcs_in_group(&deferral->digraph.leaving, name->vertex);
    for (size_t i = 0; i < leaving.count; i++)
        if (question->gone[deferral->arcs[leaving.items[i]].to])
            return true;
    return false;
}

/* Whether the saving rests on this name. In `from pkg import a, b`, where other code loads the
 * submodule `a` anyway, it rests on `b` alone. */
static bool is_at_stake(const struct question *question, const struct name *name)
{
    if (!question->gone[name->vertex] || leads_to_gone(question, name))
        return question->gone[name->vertex];
    EACH_NAME(other, question->deferral, question->statement)
    {
        if (question->gone[other->vertex] && leads_to_gone(question, other))
            return false;
    }
    return true;
}

/* A read by code that stays, or NULL. One that uses the value makes a better reason than a `from`
 * import that only copies it. */
static const struct use *read_that_stays(const struct question *question)
{
    const struct deferral *deferral = question->deferral;
    const struct use *found = NULL;
    EACH_NAME(name, deferral, question->statement)
    {
        if (!is_at_stake(question, name))
            continue;
        struct indexes entering = arcs_in_group(&deferral->digraph.entering, name->vertex);
        for (size_t i = 0; i < entering.count; i++) {
            const struct use *read = deferral->reads[entering.items[i]];
            uint32_t from = deferral->arcs[entering.items[i]].from;
            if (read && (!found || (found->feeds && !read->feeds)) && !question->gone[from] &&
                !(question->also_gone && question->also_gone[from]))
                found = read;
        }
    }
    return found;
}

/* After `import a`, code can read `a.b` if some other statement has loaded `a.b`. This finds such a
 * read that would fail, because `a` stays and `a.b` goes. */
static const struct use *read_of_lost_submodule(const struct question *question)
{
    const struct profile *profile = &question->deferral->analysis->profile;
    const struct module *holder = profile_module_of(profile, question->statement->span->module);
    for (size_t i = 0; i < question->uses->use_count; i++) {
        const struct use *use = question->uses->uses[i];
        const struct module *user = use->during ? use->during : use->reader;
        if (use->submodule && goes(question, use->submodule) && stays(question, user) &&
            !(question->is_edited && user == holder) &&
            !goes(question,
                  profile_module(profile, name_parent(question->arena, use->submodule->name))))
            return use;
    }
    return NULL;
}

/* The judgement has no reason if nothing points to an effect. */
static struct judgement judge_effects(const struct question *question)
{
    struct arena *arena = question->arena;
    for (size_t i = 0; i < question->uses->effect_count; i++) {
        const struct outside_effect *effect = question->uses->effects[i];
        /* An effect with a target is one that source shows, so the editor has weighed it. */
        if (!goes(question, effect->of) || !stays(question, effect->on) ||
            (effect->target ? question->is_edited
                            : !may_be_called_back(question->deferral, question->gone, effect->of)))
            continue;
        if (effect->target)
            return because_at(question, VERDICT_UNKNOWN, effect->file, effect->line,
                              "it may be there for its effect: ",
                              arena_printf(arena, " acts on `%s`", effect->target));
        return because_at(question, VERDICT_UNKNOWN, effect->file, effect->line,
                          arena_printf(arena,
                                       "%s may have registered itself, since its code ran at ",
                                       effect->of->name),
                          "");
    }
    if (question->uses->source.use == SOURCE_USE_NONE &&
        may_load_plugin(question->deferral, question->gone, question->statement))
        return because(question, VERDICT_UNKNOWN,
                       "no code reads it, so it may be there for its effect");
    return (struct judgement){0};
}

/* By the way that the statement is written. The judgement has no reason if that settles nothing. */
static struct judgement judge_form(const struct statement *statement)
{
    const struct args *args = statement->span->args;
    struct judgement needed = {VERDICT_NEEDED, .statement = statement};
    struct judgement unknown = {VERDICT_UNKNOWN, .statement = statement};
    if (arg_is(args, KEY_VIA, via_names[VIA_LAZY]))
        needed.reason = "it is lazy already, and was used";
    else if (arg_text(args, KEY_FUNCTION))
        needed.reason = "it is in a function or class that ran";
    else if (!arg_is(args, KEY_VIA, via_names[VIA_STATEMENT]))
        unknown.reason = "it is a call, not a statement";
    else if (string_list_has(arg_list(args, KEY_FROMLIST), "*"))
        unknown.reason = "`import *` cannot be deferred as it is";
    else if (strcmp(statement->target, "__future__") == 0)
        needed.reason = "it directs the compiler";
    return needed.reason ? needed : unknown;
}

const char *verdict_of_form(const struct statement *statement)
{
    return judge_form(statement).reason;
}

static const char *why_unread(const struct question *question)
{
    if (question->statement->file[0] == '<')
        return "the code is in no file, so its source cannot be read";
    return uses_may_read(question->deferral->analysis, question->statement)
               ? "its source was not read: --without reads it"
               : "it is in a library, whose source only --uses and --without read";
}

/* For a statement whose reads were not watched to the end. */
static struct judgement judge_source(const struct question *question)
{
    const struct statement_uses *uses = question->uses;
    const struct source_reading *source = &uses->source;
    enum verdict verdict = source->use == SOURCE_USE_AT_IMPORT ? VERDICT_NEEDED
                           : source->use == SOURCE_USE_TYPING  ? VERDICT_DEFERRABLE
                                                               : VERDICT_UNKNOWN;
    if (verdict != VERDICT_NEEDED && uses->guarded)
        return because(question, VERDICT_UNKNOWN, "it is in a try or with block");
    if (verdict != VERDICT_NEEDED && source->caught)
        return because(question, VERDICT_UNKNOWN, source->caught);
    if (verdict == VERDICT_UNKNOWN && uses->unwatched)
        return because(question, verdict, uses->unwatched);
    return (struct judgement){verdict,
                              question->statement,
                              source->reason ? source->reason : why_unread(question),
                              source->line ? question->statement->file : NULL,
                              source->line,
                              false};
}

static struct judgement judge(const struct question *question)
{
    const struct statement_uses *uses = question->uses;
    struct judgement form = judge_form(question->statement);
    if (form.verdict == VERDICT_NEEDED)
        return form;
    const struct use *read = read_that_stays(question);
    if (read || (read = read_of_lost_submodule(question)))
        return because_of_read(question, read);
    if (form.reason)
        return form;
    if (!uses->bindings || uses->unwatched)
        return judge_source(question);
    if (uses->guarded)
        return because(question, VERDICT_UNKNOWN, "it is in a try or with block");
    if (uses->source.may_harm && !question->is_edited)
        return judge_source(question);
    if (uses->source.caught && !question->is_edited &&
        may_fail(question->deferral, question->gone, question->statement))
        return because(question, VERDICT_UNKNOWN, uses->source.caught);
    struct judgement effect = judge_effects(question);
    if (effect.reason)
        return effect;
    const char *reason = uses->source.use == SOURCE_USE_NONE && !question->is_edited
                             ? "no code reads it: delete it, unless it has an effect"
                             : "this run never used it";
    const char *spared = NULL;
    EACH_NAME(name, question->deferral, question->statement)
    {
        if (!is_at_stake(question, name)) {
            spared = question->gone[name->vertex] && name->use ? name->bound : spared;
            continue;
        }
        if (name->binding && name->binding->unknown)
            return because(question, VERDICT_UNKNOWN, name->binding->unknown);
        /* The counters follow only the names that imports bind. */
        if (name->with)
            return because(question, VERDICT_UNKNOWN,
                           arena_printf(question->arena,
                                        "it must move with %s, which start-up may use",
                                        name->with));
        if (name->is_read_by_body && question->is_edited)
            reason = "only annotations, or code that would be deferred too, used it";
        else if (name->use)
            reason = "only code that would be deferred too used it";
    }
    if (spared)
        reason = arena_printf(question->arena,
                              "`%s` is used, but the saving comes from its other names", spared);
    return because(question, VERDICT_DEFERRABLE, reason);
}

/* A read does not make a statement needed if other edits could defer the reader too. That does not
 * apply when they could defer the statement's own module: every statement in it would then count
 * as deferrable, which says nothing. */
static struct judgement judge_with_others(struct question question)
{
    struct judgement alone = judge(&question);
    if (alone.verdict != VERDICT_NEEDED || !question.uses->bindings)
        return alone;
    question.also_gone = deferral_never_needed(question.deferral);
    const struct module *holder =
        profile_module_of(&question.deferral->analysis->profile, question.statement->span->module);
    if (deferral_has_module(question.deferral, question.also_gone, holder))
        return alone;
    struct judgement together = judge(&question);
    if (together.verdict != VERDICT_DEFERRABLE)
        return together.verdict == VERDICT_UNKNOWN ? together : alone;
    alone.verdict = VERDICT_DEFERRABLE;
    alone.needs_others = true;
    alone.reason = arena_printf(question.arena, "%s: defer that too", alone.reason);
    return alone;
}

/* Flags in `supposed` what is gone without these statements, even if their names are read. Returns
 * those vertices, for the caller to clear and free. */
static struct indexes suppose_deferred(struct deferral *deferral, struct indexes statements)
{
    uint32_t *vertices = NULL;
    size_t count = 0;
    for (size_t i = 0; i < statements.count; i++)
        EACH_NAME(name, deferral, deferral->analysis->profile.statements[statements.items[i]])
    APPEND(vertices, count, name->vertex);
    struct indexes lost =
        digraph_lost(&deferral->digraph, (struct indexes){vertices, count}, statements);
    for (size_t i = 0; i < lost.count; i++)
        APPEND(vertices, count, lost.items[i]);
    for (size_t i = 0; i < count; i++)
        deferral->supposed[vertices[i]] = true;
    return (struct indexes){vertices, count};
}

static struct judgement because_of_cycle(struct deferral *deferral, struct broken_cycle broken,
                                         struct arena *arena)
{
    struct question question = question_on(deferral, broken.cause, NULL, arena);
    const struct statement *early = broken.edge.statement;
    return because_at(&question, VERDICT_UNKNOWN, early->file, early->line,
                      "it keeps a cycle in order: ",
                      arena_printf(arena, " would find %s half run", broken.edge.to->module->name));
}

struct judgement verdict_on(const struct analysis *analysis, struct indexes statements,
                            struct arena *arena)
{
    struct deferral *deferral = deferral_of(analysis);
    struct judgement worst = {VERDICT_UNKNOWN, .reason = "it names no statement"};
    struct indexes gone = suppose_deferred(deferral, statements);
    bool needs_others = false;
    for (size_t i = 0; i < statements.count; i++) {
        const struct statement *statement = analysis->profile.statements[statements.items[i]];
        struct judgement each =
            judge_with_others(question_on(deferral, statement, deferral->supposed, arena));
        needs_others |= each.needs_others;
        if (i == 0 || each.verdict > worst.verdict ||
            (each.verdict == worst.verdict && each.file && !worst.file))
            worst = each;
    }
    struct broken_cycle broken = {0};
    if (worst.verdict == VERDICT_DEFERRABLE && !needs_others)
        broken = cycle_broken(deferral, statements, deferral->supposed);
    for (size_t i = 0; i < gone.count; i++)
        deferral->supposed[gone.items[i]] = false;
    free((void *)gone.items);
    worst.needs_others = needs_others;
    return broken.cause ? because_of_cycle(deferral, broken, arena) : worst;
}

struct judgement verdict_on_chosen(struct deferral *deferral, const struct statement *statement,
                                   struct arena *arena)
{
    struct question question = question_on(deferral, statement, deferral->gone, arena);
    return judge(&question);
}

const char *verdict_objects(struct deferral *deferral, const struct statement *statement)
{
    struct question question = question_on(deferral, statement, deferral->gone, &deferral->arena);
    const struct use *read = read_of_lost_submodule(&question);
    if (read)
        return because_of_read(&question, read).reason;
    /* A trial sees what a module really does, which is better than these signs. */
    return deferral->purpose == FOR_TRIAL ? NULL : judge_effects(&question).reason;
}
