#include "analysis/compare/check.h"

#include <fnmatch.h>
#include <string.h>

#include "base/near_names.h"
#include "base/words.h"

static bool covers(const char *pattern, const char *name)
{
    if (!strpbrk(pattern, "*?"))
        return name_is_within(name, pattern);
    struct arena arena = {0};
    bool covered = fnmatch(pattern, name, FNM_NOESCAPE) == 0 ||
                   fnmatch(arena_printf(&arena, "%s.*", pattern), name, FNM_NOESCAPE) == 0;
    arena_free(&arena);
    return covered;
}

bool pattern_covers(const struct pattern *pattern, const char *name)
{
    for (size_t i = 0; i < pattern->meaning_count; i++)
        if (name_is_within(name, pattern->meanings[i]))
            return true;
    return covers(pattern->text, name);
}

static void note_meanings(struct check *check, const struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        const struct pattern *pattern = &patterns->items[i];
        if (pattern->meaning_count)
            notes_add(&check->notes, "'%s' is taken to mean %s.", pattern->text,
                      words_list(&check->arena, pattern->meanings, pattern->meaning_count, "and"));
    }
}

static bool is_allowed(const struct rules *rules, const char *name)
{
    for (size_t i = 0; i < rules->allowed.count; i++)
        if (pattern_covers(&rules->allowed.items[i], name))
            return true;
    return false;
}

static void add_result(struct check *check, struct rule_result result)
{
    ARENA_APPEND(&check->arena, check->rule_results, check->count, result);
    check->failures += !result.passed;
}

static void add_result_of_modules(struct check *check, struct rule_result result)
{
    result.passed = !result.count;
    result.causes = causes_by_import(&check->arena, check->run_set, result.modules, result.count);
    add_result(check, result);
}

/* A rule with a misspelled name can never fail, so point out a module with nearly that name. */
static void note_spelling(struct check *check, const char *pattern)
{
    struct near_names near = near_modules(&check->run_set->typical->profile, pattern);
    if (near.count && near.distances[0] <= 1)
        notes_add(&check->notes, "Nothing imports '%s', but '%s' loads.", pattern, near.names[0]);
}

/* A program must import these to start tracing, so they are not new modules of its own. */
static bool is_importtrace(const char *name)
{
    return TEXT_IS_ONE_OF(name, "importtrace", "_importtrace");
}

static void check_forbidden(struct check *check, const struct pattern *pattern)
{
    const struct measured_list *modules = &check->run_set->modules;
    struct rule_result result = {.rule = RULE_FORBID, .pattern = pattern->text};
    const struct measured *sought = NULL;
    bool mentioned = false;
    for (size_t i = 0; i < modules->count; i++) {
        const struct measured *module = modules->items[i];
        if (!pattern_covers(pattern, module->name))
            continue;
        mentioned = true;
        if (is_allowed(check->rules, module->name))
            continue;
        if (module->state != MODULE_NOT_FOUND)
            ARENA_APPEND(&check->arena, result.modules, result.count, module);
        else if (!sought)
            sought = module;
    }
    if (!mentioned)
        note_spelling(check, pattern->text);
    else if (sought && !result.count)
        notes_add(&check->notes,
                  "The program looks for '%s', which would load wherever it is installed.",
                  sought->name);
    add_result_of_modules(check, result);
}

static void check_baseline(struct check *check, const struct baseline *baseline)
{
    const struct measured_list *modules = &check->run_set->modules;
    struct rule_result result = {.rule = RULE_BASELINE};
    size_t unused = baseline->names.count, unjudged = 0;
    for (size_t i = 0; i < modules->count; i++) {
        const struct measured *module = modules->items[i];
        bool loaded_before_tracing = module->preloaded && baseline->has_registered &&
                                     *module->name && !is_importtrace(module->name);
        if (strings_find(&baseline->names, module->name, strlen(module->name)))
            unused -= measured_is_present(module);
        else if (module->loaded_runs && !module->wanted)
            notes_add(&check->notes, "Only the compiler imported %s, so it does not count as new.",
                      module->name);
        else if (span_is_registered(module->span) && !baseline->has_registered)
            unjudged++;
        else if ((module->loaded_runs || loaded_before_tracing) &&
                 !is_allowed(check->rules, module->name))
            ARENA_APPEND(&check->arena, result.modules, result.count, module);
    }
    const char *python = run_set_python(&check->arena, check->run_set);
    if (python && baseline->python && strcmp(python, baseline->python) != 0)
        notes_add(&check->notes,
                  "The baseline is of Python %s and the trace of %s, which load different modules.",
                  baseline->python, python);
    if (unjudged)
        notes_add(&check->notes,
                  "Modules that other code put in sys.modules, of which the baseline cannot know: "
                  "%zu. Write it again from this trace to check them too.",
                  unjudged);
    if (unused)
        notes_add(
            &check->notes,
            "Modules in the baseline that no longer load: %zu. Write it again to keep them out.",
            unused);
    add_result_of_modules(check, result);
}

static void check_limit(struct check *check, enum rule rule, int64_t measured, int64_t limit)
{
    struct rule_result result = {.rule = rule, .passed = measured <= limit};
    if (limit < 0)
        return;
    if (!result.passed)
        result.causes = causes_by_package(&check->arena, check->run_set, rule == RULE_MAX_MS);
    add_result(check, result);
}

static void check_late(struct check *check)
{
    const struct run_set *run_set = check->run_set;
    const struct rules *rules = check->rules;
    struct rule_result result = {.rule = RULE_FORBID_LATE};
    for (size_t i = 0; i < run_set->late_count; i++)
        if (!is_allowed(rules, run_set->late[i]->span->name))
            ARENA_APPEND(&check->arena, result.late, result.late_count, run_set->late[i]);
    result.passed = !result.late_count && run_set->start_up_ends;
    if (rules->forbid_late)
        add_result(check, result);
    bool within = run_set->most_late_ns <= rules->most_late_ns;
    if (rules->most_late_ns >= 0)
        add_result(check, (struct rule_result){RULE_MAX_LATE_MS, within && run_set->start_up_ends,
                                               .late = run_set->late,
                                               .late_count = within ? 0 : run_set->late_count});
    if ((rules->forbid_late || rules->most_late_ns >= 0) && !run_set->start_up_ends)
        notes_add(&check->notes,
                  "Nothing tells where start-up ends: a run has no forked worker and no mark. "
                  "Call importtrace.mark(\"ready\") there.");
}

void check_build(struct check *check, const struct run_set *run_set, const struct rules *rules)
{
    *check = (struct check){.run_set = run_set, .rules = rules};
    if (run_set->gap && !rules->allow_incomplete)
        add_result(check, (struct rule_result){.rule = RULE_COMPLETE});
    for (size_t i = 0; i < rules->forbidden.count; i++)
        check_forbidden(check, &rules->forbidden.items[i]);
    if (rules->baseline)
        check_baseline(check, rules->baseline);
    check_limit(check, RULE_MAX_MODULES, (int64_t)run_set->loaded_count, rules->most_modules);
    check_limit(check, RULE_MAX_MS, run_set->total.median_ns, rules->most_ns);
    check_late(check);
    note_meanings(check, &rules->forbidden);
    note_meanings(check, &rules->allowed);
    check->time_verdict = spread_verdict(spread_exact(rules->most_ns), run_set->total);
    check_put_in_words(check);
    for (size_t i = 0; i < run_set->notes.count; i++)
        notes_add(&check->notes, "%s", run_set->notes.items[i]);
}

void check_free(struct check *check)
{
    notes_free(&check->notes);
    arena_free(&check->arena);
}
