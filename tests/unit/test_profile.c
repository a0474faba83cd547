/* The profile of small traces whose figures can be added up by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/profile.h"
#include "tests/unit/sample_trace.h"

static struct profile profile_of(struct sample *sample)
{
    struct profile profile;
    profile_build(&profile, sample_finish(sample), NULL);
    return profile;
}

static void free_with_trace(struct profile *profile)
{
    struct trace *trace = (struct trace *)profile->trace;
    profile_free(profile);
    trace_free(trace);
}

#define assert_times(profile, name, self_ms, total_ms)                                             \
    do {                                                                                           \
        assert_int_equal(profile_module(profile, name)->self_ns, MS *(self_ms));                   \
        assert_int_equal(profile_module(profile, name)->total_ns, MS *(total_ms));                 \
    } while (0)

/* The example above profile_build. */
static void self_time_leaves_out_nested_modules_and_collections(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_import(&sample, "a", 1);
    sample_spend(&sample, 5 * MS);
    sample_import(&sample, "b", 1);
    sample_spend(&sample, 3 * MS);
    sample_span(&sample, CATEGORY_GC, "gc", 2 * MS);
    sample_import_end(&sample);
    sample_import_end(&sample);
    sample_spend(&sample, 50 * MS);
    sample_hit(&sample, "b", 2);

    struct profile profile = profile_of(&sample);
    assert_times(&profile, "a", 5, 10);
    assert_times(&profile, "b", 3, 5);
    assert_int_equal(profile_module(&profile, "b")->hits, 1);
    assert_int_equal(profile.total_ns, 10 * MS);
    assert_int_equal(profile.phase_ns[PHASE_BODY], 8 * MS);
    assert_int_equal(profile.phase_ns[PHASE_GC], 2 * MS);
    assert_int_equal(profile.loaded_count, 2);
    assert_int_equal(profile.statement_count, 3);
    assert_string_equal(profile.statements[1]->file, "/app/a.py");
    assert_int_equal(profile.statements[1]->total_ns, 5 * MS);
    free_with_trace(&profile);
}

/* Each step takes another power of two, so a wrong sum shows which step went astray. */
static void every_step_goes_to_its_own_phase(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_statement(&sample, "a", 1);
    sample_begin(&sample, CATEGORY_MODULE, "a");
    sample_spend(&sample, 1 * MS);
    sample_span(&sample, CATEGORY_LOCK, "a", 2 * MS);
    sample_begin(&sample, CATEGORY_FINDER, "PathFinder");
    sample_span(&sample, CATEGORY_SYSCALL, "stat", 4 * MS);
    sample_end(&sample);
    sample_span(&sample, CATEGORY_LOADER, "read", 8 * MS);
    sample_span(&sample, CATEGORY_LOADER, "unmarshal", 16 * MS);
    sample_span(&sample, CATEGORY_LOADER, "compile", 32 * MS);
    sample_span(&sample, CATEGORY_LOADER, "write", 64 * MS);
    sample_span(&sample, CATEGORY_LOADER, "body", 128 * MS);
    sample_end(&sample);
    sample_end(&sample);
    sample_text(&sample, KEY_RESULT, RESULT_HIT);
    sample_span(&sample, CATEGORY_IMPORT, "a", 256 * MS);
    sample_span(&sample, CATEGORY_STARTUP, "extra.pth", 512 * MS);

    static const int64_t expected_ms[PHASE_COUNT] = {
        [PHASE_MACHINERY] = 1, [PHASE_LOCK] = 2,       [PHASE_SEARCH] = 4,
        [PHASE_READ] = 8,      [PHASE_UNMARSHAL] = 16, [PHASE_COMPILE] = 32 + 64,
        [PHASE_BODY] = 128,    [PHASE_CACHED] = 256,   [PHASE_STARTUP] = 512};
    struct profile profile = profile_of(&sample);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        assert_int_equal(profile.phase_ns[phase], expected_ms[phase] * MS);
    assert_int_equal(profile.total_ns, 1023 * MS);
    assert_times(&profile, "a", 255 - 2, 255);
    free_with_trace(&profile);
}

static void a_cycle_is_a_cached_import_and_adds_no_time(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_import(&sample, "a", 1);
    sample_spend(&sample, 1 * MS);
    sample_import(&sample, "b", 1);
    sample_hit(&sample, "a", 1);
    sample_spend(&sample, 2 * MS);
    sample_import_end(&sample);
    sample_import_end(&sample);

    struct profile profile = profile_of(&sample);
    assert_times(&profile, "a", 1, 3);
    assert_times(&profile, "b", 2, 2);
    assert_int_equal(profile_module(&profile, "a")->runs, 1);
    assert_int_equal(profile_module(&profile, "a")->hits, 1);
    free_with_trace(&profile);
}

static void a_reload_adds_time_but_no_module(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_load(&sample, "a", 1, 3 * MS);
    sample_load(&sample, "a", 2, 4 * MS);

    struct profile profile = profile_of(&sample);
    assert_times(&profile, "a", 7, 7);
    assert_int_equal(profile_module(&profile, "a")->runs, 2);
    assert_int_equal(profile.loaded_count, 1);
    free_with_trace(&profile);
}

static void a_module_that_runs_inside_itself_counts_once_in_its_total(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_import(&sample, "a", 1);
    sample_spend(&sample, 1 * MS);
    sample_import(&sample, "b", 1);
    sample_spend(&sample, 2 * MS);
    sample_load(&sample, "a", 1, 4 * MS);
    sample_import_end(&sample);
    sample_import_end(&sample);

    struct profile profile = profile_of(&sample);
    assert_times(&profile, "a", 5, 7);
    assert_times(&profile, "b", 2, 6);
    free_with_trace(&profile);
}

static void a_package_counts_its_nested_submodules_once(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_import(&sample, "pkg", 1);
    sample_spend(&sample, 1 * MS);
    sample_load(&sample, "pkg.inner", 1, 2 * MS);
    sample_load(&sample, "other", 2, 4 * MS);
    sample_import_end(&sample);
    sample_load(&sample, "pkg.later", 2, 8 * MS);

    struct profile profile = profile_of(&sample);
    const struct package *package = profile_module(&profile, "pkg.later")->package;
    assert_string_equal(package->name, "pkg");
    assert_int_equal(package->self.time_ns, 11 * MS);
    assert_int_equal(package->self.modules, 3);
    assert_int_equal(package->total_ns, 15 * MS);
    free_with_trace(&profile);
}

static void threads_that_overlap_add_up(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_import(&sample, "pkg.a", 1);
    sample_thread(&sample, 101);
    sample_load(&sample, "pkg.b", 2, 3 * MS);
    sample_thread(&sample, 100);
    sample_import_end(&sample);

    struct profile profile = profile_of(&sample);
    assert_int_equal(profile.total_ns, 6 * MS);
    assert_int_equal(profile.packages[0]->total_ns, 6 * MS);
    free_with_trace(&profile);
}

static void cpu_time_and_memory_leave_out_nested_modules(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    sample_import(&sample, "a", 1);
    sample_import(&sample, "b", 1);
    sample_number(&sample, KEY_CPU_US, 300);
    sample_number(&sample, KEY_MEMORY_KB, 40);
    sample_import_end(&sample);
    sample_number(&sample, KEY_CPU_US, 1000);
    sample_number(&sample, KEY_MEMORY_KB, 100);
    sample_import_end(&sample);

    struct profile profile = profile_of(&sample);
    assert_int_equal(profile_module(&profile, "a")->cpu_us, 700);
    assert_int_equal(profile_module(&profile, "a")->memory_kb, 60);
    assert_int_equal(profile.cpu_us, 1000);
    assert_int_equal(profile.memory_kb, 100);
    free_with_trace(&profile);
}

static void a_module_has_the_best_state_of_its_attempts(void **state)
{
    (void)state;
    struct sample sample = {0};
    sample_process(&sample, 100);
    for (int line = 1; line <= 2; line++) {
        sample_import(&sample, line == 1 ? "broken" : "retried", line);
        sample_text(&sample, KEY_RESULT, RESULT_RAISED);
        sample_import_end(&sample);
    }
    sample_load(&sample, "retried", 3, 1 * MS);
    sample_import(&sample, "hung", 4);

    struct profile profile = profile_of(&sample);
    assert_int_equal(profile_module(&profile, "broken")->state, MODULE_RAISED);
    assert_int_equal(profile_module(&profile, "retried")->state, MODULE_LOADED);
    assert_int_equal(profile_module(&profile, "hung")->state, MODULE_UNFINISHED);
    assert_int_equal(profile.loaded_count, 2);
    free_with_trace(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(self_time_leaves_out_nested_modules_and_collections),
        cmocka_unit_test(every_step_goes_to_its_own_phase),
        cmocka_unit_test(a_cycle_is_a_cached_import_and_adds_no_time),
        cmocka_unit_test(a_reload_adds_time_but_no_module),
        cmocka_unit_test(a_module_that_runs_inside_itself_counts_once_in_its_total),
        cmocka_unit_test(a_package_counts_its_nested_submodules_once),
        cmocka_unit_test(threads_that_overlap_add_up),
        cmocka_unit_test(cpu_time_and_memory_leave_out_nested_modules),
        cmocka_unit_test(a_module_has_the_best_state_of_its_attempts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
