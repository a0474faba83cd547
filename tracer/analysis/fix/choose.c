/* Weighs time against the size of the diff. Each module that loads has its time as a price, each
 * edit has a price too, and the cheapest division of the graph says which edits to make. */
#include <sys/param.h>

#include "analysis/fix/candidates.h"
#include "analysis/fix/flow.h"

/* What an edit must save. They are absolute, so that a second run judges as the first did. */
enum {
    FILE_NS = 1000000,
    TABLE_NS = 3000000,
    STATEMENT_NS = 300000,
    PLACE_NS = 150000,

    /* For the patch as a whole, beyond its price. */
    LEAST_NS = 2000000,
    LEAST_PERCENT = 2
};

/* The price is paid once, if any of the names behind the new vertex is deferred. */
static void share_price(struct flow *flow, uint32_t *shared, const struct candidate *candidate,
                        int64_t price)
{
    if (!*shared) {
        *shared = flow_add_vertex(flow, 0);
        flow_add_arc(flow, candidate->holder, *shared, price);
    }
    flow_add_arc(flow, *shared, candidate->vertex, UNCUTTABLE);
}

static void price_edits(struct flow *flow, const struct candidates *candidates)
{
    uint32_t *files = memory_array(candidates->vertex_count, sizeof *files);
    uint32_t *tables = memory_array(candidates->vertex_count, sizeof *tables);
    uint32_t statement = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *candidate = &candidates->items[i];
        if (candidates->first_of[candidate->statement->index] == candidate)
            statement = 0;
        flow_add_arc(flow, candidate->holder, candidate->vertex,
                     candidate->left ? UNCUTTABLE : (int64_t)MAX(candidate->places, 1) * PLACE_NS);
        share_price(flow, &statement, candidate, STATEMENT_NS);
        share_price(flow, &files[candidate->holder], candidate, FILE_NS);
        if (candidate->needs_table)
            share_price(flow, &tables[candidate->holder], candidate, TABLE_NS);
    }
    free(files);
    free(tables);
}

/* Marks the edits, and returns what they save beyond their price. */
static int64_t divide(struct candidates *candidates)
{
    /* With every name chosen, the arcs are those that no edit removes. */
    for (size_t i = 0; i < candidates->count; i++)
        candidates->items[i].chosen = true;
    candidates_settle(candidates);
    struct flow flow = {0};
    for (size_t v = 0; v < candidates->vertex_count; v++)
        flow_add_vertex(&flow, candidates->time_ns[v]);
    for (size_t i = 0; i < candidates->arc_count; i++)
        flow_add_arc(&flow, candidates->arcs[i].from, candidates->arcs[i].to, UNCUTTABLE);
    price_edits(&flow, candidates);
    int64_t net_ns = flow_solve(&flow);
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *candidate = &candidates->items[i];
        candidate->chosen =
            flow_keeps(&flow, candidate->holder) && !flow_keeps(&flow, candidate->vertex);
    }
    flow_free(&flow);
    return net_ns;
}

size_t candidates_choose(struct candidates *candidates)
{
    int64_t total_ns = 0;
    for (size_t v = 0; v < candidates->vertex_count; v++)
        total_ns += candidates->time_ns[v];
    bool is_worth_it = divide(candidates) >= MAX(LEAST_NS, total_ns / 100 * LEAST_PERCENT);
    size_t count = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        candidates->items[i].chosen &= is_worth_it;
        count += candidates->items[i].chosen;
    }
    candidates_settle(candidates);
    return count;
}
