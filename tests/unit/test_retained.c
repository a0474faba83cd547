/* What modules and packages retain, in small traces that can be checked by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/analysis.h"
#include "tests/unit/sample_trace.h"

static struct analysis *analysis_of(struct sample *sample)
{
    return analysis_build(sample_finish(sample), NULL);
}

static void free_with_trace(struct analysis *analysis)
{
    struct trace *trace = (struct trace *)analysis->trace;
    analysis_free(analysis);
    trace_free(trace);
}

#define assert_retains(analysis, wanted, time_ms, module_count, dominator_name)                    \
    do {                                                                                           \
        const struct module *module = profile_module(&(analysis)->profile, wanted);                \
        assert_int_equal(module->retained.time_ns, MS *(time_ms));                                 \
        assert_int_equal(module->retained.modules, module_count);                                  \
        assert_string_equal(module->dominator ? module->dominator->name : "program",               \
                            dominator_name);                                                       \
    } while (0)

/* The example above retain_nodes. */
static void a_shared_module_is_retained_by_neither_importer(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_import(&sample, "a", 1);
    sample_spend(&sample, 1 * MS);
    sample_load(&sample, "private", 1, 4 * MS);
    sample_load(&sample, "shared", 2, 8 * MS);
    sample_import_end(&sample);
    sample_import(&sample, "b", 2);
    sample_spend(&sample, 2 * MS);
    sample_hit(&sample, "shared", 1);
    sample_import_end(&sample);

    struct analysis *analysis = analysis_of(&sample);
    assert_int_equal(profile_module(&analysis->profile, "a")->total_ns, 13 * MS);
    assert_retains(analysis, "a", 5, 2, "program");
    assert_retains(analysis, "b", 2, 1, "program");
    assert_retains(analysis, "private", 4, 1, "a");
    assert_retains(analysis, "shared", 8, 1, "program");
    free_with_trace(analysis);
}

/* outer -> top -> left -> bottom, and top -> right -> bottom. */
static void the_dominator_is_the_nearest_module_on_every_path(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_import(&sample, "outer", 1);
    sample_import(&sample, "top", 1);
    sample_spend(&sample, 1 * MS);
    sample_import(&sample, "left", 1);
    sample_spend(&sample, 2 * MS);
    sample_load(&sample, "bottom", 1, 8 * MS);
    sample_import_end(&sample);
    sample_import(&sample, "right", 2);
    sample_spend(&sample, 4 * MS);
    sample_hit(&sample, "bottom", 1);
    sample_import_end(&sample);
    sample_import_end(&sample);
    sample_import_end(&sample);

    struct analysis *analysis = analysis_of(&sample);
    assert_retains(analysis, "outer", 15, 5, "program");
    assert_retains(analysis, "top", 15, 4, "outer");
    assert_retains(analysis, "left", 2, 1, "top");
    assert_retains(analysis, "right", 4, 1, "top");
    assert_retains(analysis, "bottom", 8, 1, "top");
    free_with_trace(analysis);
}

/* The program imports a, which imports b, which imports a. */
static void add_cycle(struct sample *sample)
{
    sample_process(sample, 100);
    sample_import(sample, "a", 1);
    sample_spend(sample, 1 * MS);
    sample_import(sample, "b", 1);
    sample_spend(sample, 2 * MS);
    sample_hit(sample, "a", 1);
    sample_import_end(sample);
    sample_import_end(sample);
}

static void a_cycle_goes_with_its_only_way_in(void **state)
{
    (void)state;
    struct sample sample = {0};
    add_cycle(&sample);

    struct analysis *analysis = analysis_of(&sample);
    assert_retains(analysis, "a", 3, 2, "program");
    assert_retains(analysis, "b", 2, 1, "a");
    free_with_trace(analysis);
}

static void a_cycle_with_two_ways_in_goes_with_neither(void **state)
{
    (void)state;
    struct sample sample = {0};
    add_cycle(&sample);
    sample_hit(&sample, "b", 2);

    struct analysis *analysis = analysis_of(&sample);
    assert_retains(analysis, "a", 1, 1, "program");
    assert_retains(analysis, "b", 2, 1, "program");
    free_with_trace(analysis);
}

static void a_package_retains_what_its_modules_share(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_load(&sample, "pkg", 1, 1 * MS);
    sample_import(&sample, "pkg.a", 2);
    sample_load(&sample, "shared", 1, 8 * MS);
    sample_import_end(&sample);
    sample_import(&sample, "pkg.b", 3);
    sample_spend(&sample, 2 * MS);
    sample_hit(&sample, "shared", 1);
    sample_import_end(&sample);

    struct analysis *analysis = analysis_of(&sample);
    assert_retains(analysis, "pkg.a", 0, 1, "program");
    assert_retains(analysis, "pkg.b", 2, 1, "program");
    const struct package *package = profile_module(&analysis->profile, "pkg")->package;
    assert_int_equal(package->retained.time_ns, 11 * MS);
    assert_int_equal(package->retained.modules, 4);
    free_with_trace(analysis);
}

static void importing_a_submodule_keeps_its_package_loaded(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_import(&sample, "a", 1);
    sample_spend(&sample, 1 * MS);
    sample_load(&sample, "pkg", 1, 2 * MS);
    sample_import_end(&sample);
    sample_load(&sample, "pkg.part", 2, 4 * MS);

    struct analysis *analysis = analysis_of(&sample);
    assert_retains(analysis, "a", 1, 1, "program");
    assert_retains(analysis, "pkg", 2, 1, "program");
    free_with_trace(analysis);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shared_module_is_retained_by_neither_importer),
        cmocka_unit_test(the_dominator_is_the_nearest_module_on_every_path),
        cmocka_unit_test(a_cycle_goes_with_its_only_way_in),
        cmocka_unit_test(a_cycle_with_two_ways_in_goes_with_neither),
        cmocka_unit_test(a_package_retains_what_its_modules_share),
        cmocka_unit_test(importing_a_submodule_keeps_its_package_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
