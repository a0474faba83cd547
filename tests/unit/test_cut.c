/* Minimum cuts of small graphs. test_digraph.c compares them with brute force on random ones. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/graph/digraph.h"

enum {
    NODES = 8,
    LABELS = 8,
    NO_LABELS = 0
};

#define ARC(from, to, label)                                                                       \
    {                                                                                              \
        from, to, {label, NO_INDEX}, 0                                                             \
    }
#define BIT(label) (1U << (label))

/* Sets of labels are bit masks. Those in `kept` may not be removed. */
static unsigned cut_of(const struct arc *arcs, size_t count, uint32_t target, unsigned kept,
                       size_t most)
{
    bool removable[LABELS];
    for (unsigned label = 0; label < LABELS; label++)
        removable[label] = !(kept & BIT(label));
    struct digraph graph;
    digraph_build(&graph, NODES, LABELS, arcs, count);
    struct min_cut *network = min_cut_new(&graph, removable);
    struct indexes cut = min_cut_find(network, (struct indexes){&target, 1}, most);
    unsigned labels = 0;
    for (size_t i = 0; i < cut.count; i++)
        labels |= BIT(cut.items[i]);
    min_cut_free(network);
    digraph_free(&graph);
    return labels;
}

/* The example in cut.c: the root leads to 1, which leads to 4 through both 2 and 3. */
static const struct arc diamond[] = {ARC(0, 1, 0), ARC(1, 2, 1), ARC(1, 3, 2), ARC(2, 4, 3),
                                     ARC(3, 4, 4)};

static unsigned cut_of_diamond(unsigned kept, size_t most)
{
    return cut_of(diamond, COUNT_OF(diamond), 4, kept, most);
}

static void a_small_cut_far_away_beats_a_larger_one_nearby(void **state)
{
    (void)state;
    assert_int_equal(cut_of_diamond(NO_LABELS, LABELS), BIT(0));
}

static void of_equal_cuts_the_nearest_to_the_target_wins(void **state)
{
    (void)state;
    assert_int_equal(cut_of_diamond(BIT(0), LABELS), BIT(3) | BIT(4));
    assert_int_equal(cut_of_diamond(BIT(0) | BIT(3), LABELS), BIT(1) | BIT(4));
}

static void a_path_that_must_stay_leaves_no_cut(void **state)
{
    (void)state;
    assert_int_equal(cut_of_diamond(BIT(0) | BIT(1) | BIT(3), LABELS), NO_LABELS);
}

static void a_cut_over_the_limit_is_not_given(void **state)
{
    (void)state;
    assert_int_equal(cut_of_diamond(BIT(0), 2), BIT(3) | BIT(4));
    assert_int_equal(cut_of_diamond(BIT(0), 1), NO_LABELS);
}

/* As when two modules call one function that holds an import. */
static void a_label_on_two_arcs_counts_once(void **state)
{
    (void)state;
    static const struct arc arcs[] = {ARC(0, 1, 0), ARC(0, 2, 1), ARC(1, 3, 2), ARC(2, 3, 2)};
    assert_int_equal(cut_of(arcs, COUNT_OF(arcs), 3, NO_LABELS, 1), BIT(2));
}

static void a_cycle_through_the_target_is_no_way_in(void **state)
{
    (void)state;
    static const struct arc arcs[] = {ARC(0, 1, 0), ARC(1, 2, 1), ARC(2, 1, 2)};
    assert_int_equal(cut_of(arcs, COUNT_OF(arcs), 1, NO_LABELS, LABELS), BIT(0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_cut_far_away_beats_a_larger_one_nearby),
        cmocka_unit_test(of_equal_cuts_the_nearest_to_the_target_wins),
        cmocka_unit_test(a_path_that_must_stay_leaves_no_cut),
        cmocka_unit_test(a_cut_over_the_limit_is_not_given),
        cmocka_unit_test(a_label_on_two_arcs_counts_once),
        cmocka_unit_test(a_cycle_through_the_target_is_no_way_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
