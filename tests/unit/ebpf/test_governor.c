/* The governor's decisions, on a made-up clock. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "ebpf/session/governor.h"

enum {
    TICK_MS = 50,
    MILLISECOND = 1000 * 1000,
    MOST_TARGETS = 4
};

struct scene {
    struct governor governor;
    struct target targets[MOST_TARGETS];
    uint64_t now_ns;
};

static int set_up(void **state)
{
    struct scene *scene = *state = memory_array(1, sizeof *scene);
    for (size_t i = 0; i < MOST_TARGETS; i++) {
        struct target *target = &scene->targets[i];
        target->timeline.writer = &target->writer;
        writer_abandon(&target->writer);
        for (enum probe_group group = 0; group < GROUP_COUNT; group++)
            target->links[group] = (struct links){{open("/dev/null", O_RDONLY)}, 1};
    }
    return 0;
}

static int tear_down(void **state)
{
    struct scene *scene = *state;
    for (size_t i = 0; i < MOST_TARGETS; i++)
        timeline_free(&scene->targets[i].timeline);
    free(scene);
    return 0;
}

/* Each target's hits cost this percentage of a core, for as long as it has their probes. */
static void spend(struct scene *scene, int milliseconds, const int percent[MOST_TARGETS])
{
    struct target *targets[MOST_TARGETS];
    for (; milliseconds > 0; milliseconds -= TICK_MS) {
        for (size_t i = 0; i < MOST_TARGETS; i++) {
            struct target *target = targets[i] = &scene->targets[i];
            int cost_ns =
                TICK_MS * MILLISECOND / 100 * percent[i] * target_has_probes(target, GROUP_HITS);
            target->timeline.repeat_cost_ns += cost_ns;
            target->shared.cost_ns += cost_ns;
        }
        scene->now_ns += TICK_MS * MILLISECOND;
        governor_review(&scene->governor, targets, MOST_TARGETS, scene->now_ns);
    }
}

#define SPEND(milliseconds, ...) spend(*state, milliseconds, (int[MOST_TARGETS]){__VA_ARGS__})

static bool has(void **state, size_t target, enum probe_group group)
{
    return target_has_probes(&((struct scene *)*state)->targets[target], group);
}

static void a_storm_just_over_the_budget_ends_within_a_second(void **state)
{
    SPEND(60000, 4);
    assert_true(has(state, 0, GROUP_HITS));
    SPEND(1000, 7);
    assert_false(has(state, 0, GROUP_HITS));
}

static void a_full_storm_costs_only_the_probes_on_hits(void **state)
{
    SPEND(500, 100, 100, 100, 100);
    for (size_t i = 0; i < MOST_TARGETS; i++)
        assert_true(!has(state, i, GROUP_HITS) && has(state, i, GROUP_SEARCHES));
}

static void one_burst_is_let_through_but_not_the_next(void **state)
{
    SPEND(200, 100);
    SPEND(1000, 0);
    assert_true(has(state, 0, GROUP_HITS));
    SPEND(50, 100);
    assert_false(has(state, 0, GROUP_HITS));
}

static void threads_share_one_budget(void **state)
{
    SPEND(1000, 3, 3, 3, 1);
    for (size_t i = 0; i < MOST_TARGETS; i++)
        assert_int_equal(has(state, i, GROUP_HITS), i == 3);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_storm_just_over_the_budget_ends_within_a_second),
        TEST(a_full_storm_costs_only_the_probes_on_hits),
        TEST(one_burst_is_let_through_but_not_the_next),
        TEST(threads_share_one_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
