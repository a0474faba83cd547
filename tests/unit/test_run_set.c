/* Several runs, reduced to medians. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/compare/run_set.h"
#include "trace/read/builder.h"

#define MS INT64_C(1000000)

/* `app` always loads, and `extra` if it has a time. `app` also waits for a core. */
struct scripted_run {
    int64_t app_ms, extra_ms, queued_ms;
};

static struct trace *trace_of(struct scripted_run run)
{
    struct builder builder;
    builder_start(&builder);
    struct process *process = builder_process(&builder, "trace.json", 1, 0);
    struct track *track = builder_track(&builder, process, 1);
    int64_t now_ns = (run.app_ms + run.queued_ms) * MS;
    builder_begin(&builder, track, CATEGORY_MODULE, "app", 0);
    builder_text(&builder, KEY_RESULT, RESULT_LOADED);
    builder_set(&builder, (struct arg){.key = KEY_QUEUED_US,
                                       .type = ARG_NUMBER,
                                       .number = (double)run.queued_ms * 1000});
    builder_end(&builder, track, now_ns);
    if (run.extra_ms) {
        builder_begin(&builder, track, CATEGORY_MODULE, "extra", now_ns);
        builder_text(&builder, KEY_RESULT, RESULT_LOADED);
        builder_end(&builder, track, now_ns + run.extra_ms * MS);
    }
    return builder_finish(&builder);
}

static void add_three(struct run_set *run_set, const struct scripted_run runs[3])
{
    run_set_start(run_set, "runs/", 3);
    for (size_t i = 0; i < 3; i++)
        run_set_add(run_set, trace_of(runs[i]));
    if (!run_set->typical)
        run_set_restore_typical(run_set, trace_of(runs[run_set->typical_run]));
}

static void the_run_with_the_median_total_is_typical(void **state)
{
    (void)state;
    struct run_set run_set;
    add_three(&run_set, (struct scripted_run[]){{.app_ms = 30}, {.app_ms = 10}, {.app_ms = 20}});
    assert_int_equal(run_set.total.median_ns, 20 * MS);
    assert_int_equal(run_set.typical_run, 2);
    assert_int_equal(run_set.typical->profile.total_ns, 20 * MS);
    run_set_free(&run_set);
}

static void a_module_counts_as_zero_in_a_run_without_it(void **state)
{
    (void)state;
    struct run_set run_set;
    add_three(&run_set, (struct scripted_run[]){{10, 0, 0}, {12, 9, 0}, {14, 0, 0}});
    const struct measured *extra = run_set_find(&run_set, &run_set.modules, "extra");
    assert_true(measured_is_present(extra));
    assert_int_equal(extra->loaded_runs, 1);
    assert_int_equal(extra->self.median_ns, 0);
    assert_int_equal(extra->self.most_ns, 9 * MS);
    assert_int_equal(run_set_find(&run_set, &run_set.modules, "app")->self.median_ns, 12 * MS);
    assert_int_equal(run_set.total.median_ns, 14 * MS);
    assert_int_equal(run_set.loaded_count, 1);
    assert_null(run_set_find(&run_set, &run_set.modules, "absent"));
    run_set_free(&run_set);
}

static void waits_for_a_core_add_no_time_and_no_noise(void **state)
{
    (void)state;
    struct run_set run_set;
    add_three(&run_set, (struct scripted_run[]){{40, 0, 1}, {40, 0, 300}, {40, 0, 90}});
    assert_int_equal(run_set.total.least_ns, 40 * MS);
    assert_int_equal(run_set.total.most_ns, 40 * MS);
    assert_int_equal(run_set.total.noise_ns, MS);
    run_set_free(&run_set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_run_with_the_median_total_is_typical),
        cmocka_unit_test(a_module_counts_as_zero_in_a_run_without_it),
        cmocka_unit_test(waits_for_a_core_add_no_time_and_no_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
