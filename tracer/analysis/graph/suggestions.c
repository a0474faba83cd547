#include "analysis/graph/savings.h"
#include "analysis/uses/uses.h"

enum {
    MOST_SUGGESTIONS = 3
};

/* The program's `import app` saves nearly everything, and is no advice. The imports inside are.
 * The same goes for a library's script or `__init__` that imports the rest of it. */
static bool only_leads_to_others(const struct analysis *analysis, const struct saving *saving)
{
    const struct statement *statement = saving->statements[0];
    const struct module *target = profile_module_of(&analysis->profile, statement->span);
    if (!target || target->owner != statement->owner ||
        saving->self_ns < analysis->profile.total_ns / 2)
        return false;
    if (target->owner != OWNER_USER) {
        const struct module *running =
            profile_module_of(&analysis->profile, statement->span->module);
        return !running || running->package == target->package;
    }
    int64_t own_ns = 0;
    for (size_t i = 0; i < saving->module_count; i++)
        own_ns += saving->modules[i]->owner == OWNER_USER ? saving->modules[i]->self_ns : 0;
    return own_ns < saving->self_ns / 2;
}

/* Nobody edits the standard library or `-c`'s text, and a function's import is deferred already. */
static bool can_be_acted_on(const struct saving *saving)
{
    for (size_t i = 0; i < saving->statement_count; i++)
        if (saving->statements[i]->owner == OWNER_STDLIB || saving->statements[i]->file[0] == '<')
            return false;
    return !saving->in_function;
}

/* Unrelated libraries share a little, so any few of them save somewhat more together than apart.
 * Such a group would crowd out its own members, which are the better advice. */
static bool is_loose_group(const struct analysis *analysis, const struct saving *saving)
{
    return saving->statement_count > 1 &&
           (saving->saved.time_ns - saving->apart_ns < saving->apart_ns / 4 ||
            (saving->statement_count > 2 && saving->apart_ns > analysis->profile.total_ns / 2));
}

static bool is_candidate(const struct analysis *analysis, const struct saving *saving)
{
    return can_be_acted_on(saving) && !is_loose_group(analysis, saving) && saving->saved.modules &&
           time_is_notable(&analysis->profile, saving->saved.time_ns);
}

/* Nothing is known about a library's statement without recorded uses, and many are needed at once.
 * So it is a last resort, and a group of them is no advice at all. */
static bool is_guess(const struct analysis *analysis, const struct saving *saving)
{
    return !saving->own && !uses_recorded(analysis);
}

static struct lookup_key covering(const struct saving *saving, const struct module *module)
{
    return (struct lookup_key){.first = module->index, .second = saving->own};
}

static bool mostly_repeats(const struct lookup *covered, const struct saving *saving)
{
    int64_t balance_ns = 0;
    for (size_t i = 0; i < saving->module_count; i++) {
        const struct module *module = saving->modules[i];
        balance_ns +=
            lookup_get(covered, covering(saving, module)) ? module->self_ns : -module->self_ns;
    }
    return balance_ns > 0;
}

struct savings savings_suggest(const struct analysis *analysis)
{
    struct savings savings = savings_rank(analysis);
    struct lookup covered = {0};
    size_t candidates = 0, kept = 0;
    for (size_t i = 0; i < savings.count; i++)
        if (is_candidate(analysis, &savings.items[i]))
            savings.items[candidates++] = savings.items[i];
    for (size_t i = 0; i < candidates && kept < MOST_SUGGESTIONS; i++) {
        struct saving saving = savings.items[i];
        if (is_guess(analysis, &saving) &&
            (saving.statement_count > 1 || (kept && savings.items[0].own)))
            continue;
        saving_describe(analysis, &savings, &saving);
        if (saving.judgement.verdict == VERDICT_NEEDED || saving.judgement.needs_others ||
            only_leads_to_others(analysis, &saving) || mostly_repeats(&covered, &saving))
            continue;
        for (size_t j = 0; j < saving.module_count; j++)
            lookup_put(&covered, covering(&saving, saving.modules[j]), &savings);
        savings.items[kept++] = saving;
    }
    savings.count = kept;
    lookup_free(&covered);
    return savings;
}
