/* The model of deferral, on traces that are built in memory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "analysis/deferral/deferral.h"
#include "analysis/deferral/plan.h"
#include "tests/unit/sample_trace.h"

/* The next statement is `import module`, or with a name, `from module import name`. */
static void watch(struct sample *sample, const char *module, const char *name)
{
    if (name)
        sample_list(sample, KEY_FROMLIST, name);
    sample_list(sample, KEY_BINDS, name ? name : module);
    sample_text(sample, KEY_VIA, via_names[VIA_STATEMENT]);
}

static void begin_import(struct sample *sample, const char *module, const char *name, int line)
{
    watch(sample, module, name);
    sample_import(sample, module, line);
}

static void load(struct sample *sample, const char *module, int line, int64_t time_ns)
{
    begin_import(sample, module, NULL, line);
    sample_spend(sample, time_ns);
    sample_import_end(sample);
}

static void hit(struct sample *sample, const char *module, const char *name, int line)
{
    watch(sample, module, name);
    sample_hit(sample, module, line);
}

static void add_reads(struct sample *sample, const char *file, const char *row)
{
    sample_text(sample, KEY_FILE, file);
    sample_list(sample, KEY_READS, row);
    sample_use(sample);
}

static struct analysis *finish(struct sample *sample, int64_t clean_up_ns)
{
    sample_text(sample, KEY_REASON, END_EXIT);
    sample_use(sample);
    sample_spend(sample, clean_up_ns);
    sample->process->end_ns = sample->now_ns;
    return analysis_build(sample_finish(sample), NULL);
}

static void forget(struct analysis *analysis)
{
    struct trace *trace = (struct trace *)analysis->trace;
    analysis_free(analysis);
    trace_free(trace);
}

/* The example in deferral.h, where the program is `app`. */
static struct analysis *kit_example(void)
{
    struct sample sample = {0};
    sample_process(&sample, 100);
    begin_import(&sample, "kit", "near", 1);
    begin_import(&sample, "a", "near", 1);
    sample_spend(&sample, 30 * MS);
    sample_import_end(&sample);
    begin_import(&sample, "b", "far", 2);
    sample_spend(&sample, 20 * MS);
    sample_import_end(&sample);
    sample_import_end(&sample);
    hit(&sample, "kit", "far", 2);
    add_reads(&sample, "/app/__main__.py", "3 start near");
    return finish(&sample, 0);
}

/* The program reads `one` and `two`, which share `heavy`. It never reads `light` or `tiny`. */
static struct analysis *shared_example(int64_t collection_ns, int64_t clean_up_ns)
{
    struct sample sample = {0};
    sample_process(&sample, 100);
    begin_import(&sample, "one", NULL, 1);
    sample_span(&sample, CATEGORY_GC, "gc", collection_ns);
    load(&sample, "heavy", 1, 90 * MS);
    sample_import_end(&sample);
    begin_import(&sample, "two", NULL, 2);
    hit(&sample, "heavy", NULL, 1);
    sample_import_end(&sample);
    load(&sample, "light", 3, 10 * MS - MS / 20);
    load(&sample, "tiny", 4, MS / 20);
    add_reads(&sample, "/app/__main__.py", "5 start one.run");
    add_reads(&sample, "/app/__main__.py", "6 start two.run");
    return finish(&sample, clean_up_ns);
}

static bool unloads(const struct deferral *deferral, const char *module)
{
    return deferral_unloads(deferral, profile_module(&deferral->analysis->profile, module));
}

static const struct statement *statement_in(const struct analysis *analysis, const char *file,
                                            int line)
{
    struct statement **statement = analysis->profile.statements;
    while ((*statement)->line != line || strcmp((*statement)->file, file) != 0)
        statement++;
    return *statement;
}

static struct judgement judge(struct analysis *analysis, const char *file, int line)
{
    return verdict_on(analysis, (struct indexes){&statement_in(analysis, file, line)->index, 1},
                      &analysis->profile.arena);
}

static void a_name_goes_only_with_its_copies(void **state)
{
    (void)state;
    struct analysis *analysis = kit_example();
    struct deferral *deferral = deferral_of(analysis);
    assert_int_equal(deferral_choose(deferral), 2);
    assert_true(unloads(deferral, "b"));
    assert_false(unloads(deferral, "a"));
    deferral_leave(deferral, statement_in(analysis, "/app/__main__.py", 2), "a test says so");
    assert_int_equal(deferral_choose(deferral), 0);
    assert_false(unloads(deferral, "b"));
    forget(analysis);
}

/* Whether a submodule of `shop` is deferred. Only `shop.env` imports it, as `shop` loads. */
static bool defers_submodule(const char *name, int64_t time_ns)
{
    struct sample sample = {0};
    sample_process(&sample, 100);
    begin_import(&sample, "shop", NULL, 1);
    begin_import(&sample, "shop.env", "run", 1);
    begin_import(&sample, name, "serve", 1);
    sample_spend(&sample, time_ns);
    for (int depth = 0; depth < 3; depth++)
        sample_import_end(&sample);
    add_reads(&sample, "/app/__main__.py", "2 start shop.run");
    struct analysis *analysis = finish(&sample, 0);
    struct deferral *deferral = deferral_of(analysis);
    deferral_choose(deferral);
    bool is_gone = unloads(deferral, name);
    forget(analysis);
    return is_gone;
}

static void a_public_submodule_must_pay_for_the_helper(void **state)
{
    (void)state;
    assert_true(defers_submodule("shop._web", 7 * MS));
    assert_false(defers_submodule("shop.web", 7 * MS));
    assert_true(defers_submodule("shop.web", 12 * MS));
}

static void a_verdict_follows_a_name_to_its_readers(void **state)
{
    (void)state;
    struct analysis *analysis = kit_example();
    assert_int_equal(judge(analysis, "/app/kit.py", 1).verdict, VERDICT_NEEDED);
    struct judgement far = judge(analysis, "/app/kit.py", 2);
    assert_int_equal(far.verdict, VERDICT_DEFERRABLE);
    assert_true(far.needs_others);
    forget(analysis);
}

static void statements_that_pay_together_are_one_step(void **state)
{
    (void)state;
    struct analysis *analysis = shared_example(0, 0);
    struct plan plan = plan_build(analysis, NULL);
    assert_int_equal(plan.step_count, 2);
    assert_int_equal(plan.steps[0].saving.statement_count, 2);
    assert_int_equal(plan.steps[0].saving.saved.time_ns, 90 * MS);
    assert_string_equal(plan.steps[1].saving.modules[0]->name, "light");
    assert_int_equal(plan.whole.judgement.verdict, VERDICT_DEFERRABLE);
    plan_free(&plan);
    forget(analysis);
}

static void the_plan_and_a_trial_choose_alike(void **state)
{
    (void)state;
    struct analysis *analysis = shared_example(0, 0);
    struct plan plan = plan_build(analysis, NULL);
    struct deferral trial;
    deferral_build(&trial, analysis, FOR_TRIAL);
    assert_int_equal(deferral_choose(&trial), 3);
    for (size_t i = 0; i < trial.name_count; i++)
        assert_int_equal(trial.names[i].chosen, !!plan.edits[trial.names[i].statement->index]);
    assert_false(unloads(&trial, "tiny"));
    deferral_free(&trial);
    plan_free(&plan);
    forget(analysis);
}

static void an_edit_in_too_many_places_is_not_worth_it(void **state)
{
    (void)state;
    struct analysis *analysis = shared_example(0, 0);
    struct deferral *deferral = deferral_of(analysis);
    deferral->first_of[statement_in(analysis, "/app/__main__.py", 3)->index]->places = 500;
    assert_int_equal(deferral_choose(deferral), 2);
    assert_false(unloads(deferral, "light"));
    forget(analysis);
}

static void a_trial_that_loads_a_module_anyway_takes_back_its_edits(void **state)
{
    (void)state;
    struct analysis *analysis = shared_example(0, 0);
    struct deferral *deferral = deferral_of(analysis);
    deferral_choose(deferral);
    struct sample sample = {0};
    sample_process(&sample, 200);
    load(&sample, "heavy", 9, MS);
    struct analysis *trial = finish(&sample, 0);
    assert_true(deferral_learn(deferral, &trial->profile));
    assert_int_equal(deferral_choose(deferral), 1);
    assert_true(unloads(deferral, "light"));
    assert_false(deferral_learn(deferral, &trial->profile));
    forget(trial);
    forget(analysis);
}

static int64_t first_gain(struct analysis *analysis)
{
    struct plan plan = plan_build(analysis, NULL);
    int64_t gain_ns = plan.steps[0].saving.saved.time_ns;
    plan_free(&plan);
    forget(analysis);
    return gain_ns;
}

static void a_gain_has_its_share_of_collections_and_clean_up(void **state)
{
    (void)state;
    assert_int_equal(first_gain(shared_example(25 * MS, 25 * MS)), 135 * MS);
    /* So long an exit is not the work of the modules. */
    assert_int_equal(first_gain(shared_example(0, 9000 * MS)), 135 * MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_goes_only_with_its_copies),
        cmocka_unit_test(a_public_submodule_must_pay_for_the_helper),
        cmocka_unit_test(a_verdict_follows_a_name_to_its_readers),
        cmocka_unit_test(statements_that_pay_together_are_one_step),
        cmocka_unit_test(the_plan_and_a_trial_choose_alike),
        cmocka_unit_test(an_edit_in_too_many_places_is_not_worth_it),
        cmocka_unit_test(a_trial_that_loads_a_module_anyway_takes_back_its_edits),
        cmocka_unit_test(a_gain_has_its_share_of_collections_and_clean_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
