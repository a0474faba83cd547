/* The graph algorithms against brute force, on seeded random graphs. Sets are bit masks. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "analysis/graph/digraph.h"

enum {
    GRAPHS = 2000,
    MOST_NODES = 24,
    MOST_LABELS = 10,
    MOST_ARCS = 80
};

struct random_graph {
    unsigned short seed[3];
    struct arc arcs[MOST_ARCS];
    struct digraph graph;
};

static uint32_t below(struct random_graph *random, size_t limit)
{
    return (uint32_t)((size_t)nrand48(random->seed) % limit);
}

static uint32_t label_or_none(struct random_graph *random, size_t labels, size_t odds)
{
    return below(random, odds) ? NO_INDEX : below(random, labels);
}

/* Cycles, loops, repeated arcs and unreachable nodes all occur. */
static void make_any_graph(struct random_graph *random, unsigned short number)
{
    *random = (struct random_graph){.seed = {1, 2, number}};
    size_t nodes = 2 + below(random, MOST_NODES - 1), count = below(random, 3 * nodes);
    for (size_t i = 0; i < count; i++) {
        struct arc *arc = &random->arcs[i];
        arc->from = below(random, 4) ? below(random, nodes) : 0;
        arc->to = below(random, nodes);
        arc->labels[0] = below(random, 8) ? below(random, MOST_LABELS) : NO_INDEX;
        arc->labels[1] = label_or_none(random, MOST_LABELS, 6);
        arc->also = below(random, 5) ? 0 : below(random, nodes);
    }
    digraph_build(&random->graph, nodes, MOST_LABELS, random->arcs, count);
}

/* Each label leads to the same nodes from wherever it is used, as a statement does. */
static void make_import_graph(struct random_graph *random, unsigned short number)
{
    *random = (struct random_graph){.seed = {3, 4, number}};
    size_t nodes = 2 + below(random, 6), count = 0;
    for (uint32_t label = 0; label <= MOST_LABELS; label++) {
        uint32_t from[2], to[2];
        for (size_t i = 0; i < 2; i++) {
            from[i] = i && below(random, 3) ? from[0] : below(random, nodes);
            to[i] = i && below(random, 2) ? to[0] : 1 + below(random, nodes - 1);
        }
        for (size_t i = 0; i < 4; i++)
            random->arcs[count++] = (struct arc){
                from[i / 2], to[i % 2], {label < MOST_LABELS ? label : NO_INDEX, NO_INDEX}, 0};
    }
    digraph_build(&random->graph, nodes, MOST_LABELS, random->arcs, count);
}

static uint32_t only(uint32_t item)
{
    return item < 32 ? 1U << item : 0;
}

static bool has(uint32_t set, uint32_t item)
{
    return set & only(item);
}

static uint32_t reachable(const struct digraph *graph, uint32_t without_nodes,
                          uint32_t without_labels)
{
    uint32_t reached = 1, before = 0;
    while (reached != before) {
        before = reached;
        for (const struct arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++)
            if (has(reached, arc->from) && has(reached, arc->also) &&
                !has(without_nodes, arc->to) && !has(without_labels, arc->labels[0]) &&
                !has(without_labels, arc->labels[1]))
                reached |= only(arc->to);
    }
    return reached;
}

static uint32_t set_of(struct indexes indexes)
{
    uint32_t set = 0;
    for (size_t i = 0; i < indexes.count; i++) {
        assert_false(has(set, indexes.items[i]));
        set |= only(indexes.items[i]);
    }
    return set;
}

static struct indexes items_of(uint32_t set, uint32_t *items)
{
    struct indexes indexes = {items, 0};
    for (uint32_t item = 0; item < 32; item++)
        if (has(set, item))
            items[indexes.count++] = item;
    return indexes;
}

static uint32_t sparse_set(struct random_graph *random, size_t size)
{
    uint32_t set = 0;
    for (size_t i = below(random, 4); i > 0; i--)
        set |= 1U << below(random, size);
    return set;
}

static void lost_nodes_are_those_no_longer_reachable(void **state)
{
    (void)state;
    size_t losses = 0;
    for (int number = 0; number < GRAPHS; number++) {
        struct random_graph random;
        make_any_graph(&random, number);
        const struct digraph *graph = &random.graph;
        for (int round = 0; round < 10; round++) {
            uint32_t nodes = sparse_set(&random, graph->node_count) & ~1U, node_items[32];
            uint32_t labels = sparse_set(&random, MOST_LABELS), label_items[32];
            struct indexes lost =
                digraph_lost(graph, items_of(nodes, node_items), items_of(labels, label_items));
            assert_int_equal(set_of(lost),
                             reachable(graph, 0, 0) & ~reachable(graph, nodes, labels));
            losses += lost.count;
        }
        digraph_free(&random.graph);
    }
    assert_true(losses > GRAPHS);
}

static int64_t sum_over(const int64_t *values, size_t count, uint32_t set)
{
    int64_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += has(set, i) ? values[i] : 0;
    return sum;
}

/* What cutting these nodes off gains, less the prices of the labels that lead to them. */
static int64_t profit_of(const struct digraph *graph, const int64_t *prices, const int64_t *gains,
                         uint32_t cut_off)
{
    uint32_t labels = 0;
    for (const struct arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++) {
        if (has(cut_off, arc->from) || !has(cut_off, arc->to))
            continue;
        if (arc->labels[0] == NO_INDEX)
            return -1;
        labels |= only(arc->labels[0]);
    }
    return sum_over(gains, graph->node_count, cut_off) - sum_over(prices, MOST_LABELS, labels);
}

static void a_cut_with_prices_is_the_most_profitable(void **state)
{
    (void)state;
    size_t profitable = 0;
    for (int number = 0; number < GRAPHS; number++) {
        struct random_graph random;
        make_import_graph(&random, number);
        const struct digraph *graph = &random.graph;
        int64_t gains[MOST_NODES], prices[MOST_LABELS], best = 0;
        for (size_t i = 0; i < MOST_NODES; i++)
            gains[i] = below(&random, 100);
        for (size_t i = 0; i < MOST_LABELS; i++)
            prices[i] = 1 + below(&random, 60);
        for (uint32_t set = 0; set < 1U << graph->node_count; set += 2)
            if (profit_of(graph, prices, gains, set) > best)
                best = profit_of(graph, prices, gains, set);
        bool cut_off[MOST_NODES];
        assert_int_equal(min_cut_best(graph, prices, gains, cut_off), best);
        uint32_t found = 0;
        for (uint32_t node = 0; node < graph->node_count; node++)
            found |= cut_off[node] ? only(node) : 0;
        assert_int_equal(profit_of(graph, prices, gains, found), best);
        profitable += best > 0;
        digraph_free(&random.graph);
    }
    assert_true(profitable > GRAPHS / 10);
}

/* 0 if there is none. */
static size_t smallest_cut(const struct digraph *graph, uint32_t targets, uint32_t removable)
{
    size_t best = MOST_LABELS + 1;
    for (uint32_t labels = 0; labels < 1U << MOST_LABELS; labels++)
        if (!(labels & ~removable) && (size_t)__builtin_popcount(labels) < best &&
            !(reachable(graph, 0, labels) & targets))
            best = (size_t)__builtin_popcount(labels);
    return best > MOST_LABELS ? 0 : best;
}

static void check_cuts(void (*make)(struct random_graph *, unsigned short), bool smallest)
{
    size_t groups = 0;
    for (int number = 0; number < GRAPHS; number++) {
        struct random_graph random;
        make(&random, number);
        const struct digraph *graph = &random.graph;
        uint32_t removable = ~sparse_set(&random, MOST_LABELS), items[32];
        bool flags[MOST_LABELS];
        for (uint32_t label = 0; label < MOST_LABELS; label++)
            flags[label] = has(removable, label);
        struct min_cut *network = min_cut_new(graph, flags);
        for (int round = 0; round < 3; round++) {
            uint32_t targets = sparse_set(&random, graph->node_count) & ~1U;
            size_t most = 1 + below(&random, MOST_LABELS);
            struct indexes cut = min_cut_find(network, items_of(targets, items), most);
            assert_int_equal(set_of(cut) & ~removable, 0);
            if (cut.count)
                assert_int_equal(reachable(graph, 0, set_of(cut)) & targets, 0);
            if (smallest) {
                size_t expected = smallest_cut(graph, targets, removable);
                assert_int_equal(cut.count, expected <= most ? expected : 0);
            }
            groups += cut.count > 1;
        }
        min_cut_free(network);
        digraph_free(&random.graph);
    }
    assert_true(groups > GRAPHS / 10);
}

static void a_cut_of_statements_is_the_smallest(void **state)
{
    (void)state;
    check_cuts(make_import_graph, true);
}

static void a_cut_of_any_graph_works(void **state)
{
    (void)state;
    check_cuts(make_any_graph, false);
}

static void a_long_chain_does_not_overflow_the_stack(void **state)
{
    (void)state;
    const uint32_t length = 300000, first = 0;
    struct arc *arcs = memory_array(length, sizeof *arcs);
    for (uint32_t i = 0; i < length; i++)
        arcs[i] = (struct arc){i, i + 1 < length ? i + 1 : 1, {i, NO_INDEX}, 0};
    struct digraph graph;
    digraph_build(&graph, length, length, arcs, length);
    assert_int_equal(digraph_lost(&graph, (struct indexes){0}, (struct indexes){&first, 1}).count,
                     length - 1);
    digraph_free(&graph);
    free(arcs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lost_nodes_are_those_no_longer_reachable),
        cmocka_unit_test(a_cut_with_prices_is_the_most_profitable),
        cmocka_unit_test(a_cut_of_statements_is_the_smallest),
        cmocka_unit_test(a_cut_of_any_graph_works),
        cmocka_unit_test(a_long_chain_does_not_overflow_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
