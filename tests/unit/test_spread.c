/* Medians, their noise, and the verdict on two of them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/compare/spread.h"

#define SPREAD(...)                                                                                \
    spread_of((int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static void an_outlier_moves_neither_median_nor_noise(void **state)
{
    (void)state;
    struct spread spread = SPREAD(900000, 104000, 96000, 112000, 106000);
    assert_int_equal(spread.median_ns, 106000);
    assert_int_equal(spread.least_ns, 96000);
    assert_int_equal(spread.most_ns, 900000);
    assert_int_equal(spread.noise_ns, 8944);
}

static void an_even_count_has_its_median_between_two_runs(void **state)
{
    (void)state;
    assert_int_equal(SPREAD(40, 10, 30, 20).median_ns, 25);
}

static void runs_that_agree_still_have_some_noise(void **state)
{
    (void)state;
    assert_int_equal(SPREAD(1000, 1000, 1000).noise_ns, 25);
}

static void a_verdict_needs_three_runs_a_side(void **state)
{
    (void)state;
    assert_int_equal(spread_verdict(SPREAD(1, 1, 1), SPREAD(900, 900)), SHIFT_UNKNOWN);
    assert_int_equal(spread_verdict(SPREAD(1), SPREAD(900, 900, 900)), SHIFT_UNKNOWN);
}

static void a_change_must_exceed_the_noise(void **state)
{
    (void)state;
    struct spread runs = SPREAD(1000, 1000, 1000);
    assert_int_equal(spread_verdict(runs, spread_exact(1025)), SHIFT_NOISE);
    assert_int_equal(spread_verdict(runs, spread_exact(1026)), SHIFT_SLOWER);
    assert_int_equal(spread_verdict(runs, spread_exact(974)), SHIFT_FASTER);
    assert_int_equal(spread_verdict(runs, SPREAD(1051, 1051, 1051)), SHIFT_NOISE);
}

static int64_t allowance(struct machine_load own, struct machine_load other)
{
    struct spread spread = spread_exact(own.time_ns);
    spread_allow_for_load(&spread, own, other);
    return spread.noise_ns;
}

static void only_the_cpu_time_of_the_busier_side_gets_an_allowance(void **state)
{
    (void)state;
    struct machine_load quiet = {1000, 1000, 0}, busy = {1000, 1000, 3000};
    struct machine_load busy_and_sleepy = {5000, 1000, 3000}, unmeasured = {1000, 0, 0};
    assert_int_equal(allowance(busy, quiet), 300);
    assert_int_equal(allowance(busy_and_sleepy, quiet), 300);
    assert_int_equal(allowance(busy, (struct machine_load){1000, 1000, 1000}), 200);
    assert_int_equal(allowance(quiet, busy), 0);
    assert_int_equal(allowance(busy, busy), 0);
    assert_int_equal(allowance(unmeasured, quiet), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outlier_moves_neither_median_nor_noise),
        cmocka_unit_test(an_even_count_has_its_median_between_two_runs),
        cmocka_unit_test(runs_that_agree_still_have_some_noise),
        cmocka_unit_test(a_verdict_needs_three_runs_a_side),
        cmocka_unit_test(a_change_must_exceed_the_noise),
        cmocka_unit_test(only_the_cpu_time_of_the_busier_side_gets_an_allowance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
