/* Weighs time against the size of the patch. A module that goes gains its time, an edit has a
 * price, and the cheapest cut of the graph says which edits to make. */
#include <sys/param.h>

#include "analysis/deferral/deferral.h"
#include "analysis/deferral/verdict.h"

/* What an edit must gain. They are absolute, so that a second run judges as the first did. */
enum {
    PLACE_NS = 100000,  /* for each place that changes */
    FILE_NS = 500000,   /* once for each file */
    TABLE_NS = 1000000, /* once more if the file needs a module __getattr__ */

    /* For the patch as a whole, beyond its price. */
    LEAST_NS = 2000000,
    LEAST_PERCENT = 1
};

/* What could go, as a graph of its own. All that must stay is merged into vertex 0. */
struct network {
    struct arc *arcs;
    size_t arc_count, vertex_count;
    int64_t *prices; /* by label */
    size_t label_count;
    uint32_t *files, *tables; /* by a module's vertex: the vertices for its shared prices */
};

static void add_arc(struct network *network, uint32_t from, uint32_t to, int64_t price)
{
    uint32_t label = price ? (uint32_t)network->label_count : NO_INDEX;
    if (price)
        APPEND(network->prices, network->label_count, price);
    APPEND(network->arcs, network->arc_count, (struct arc){from, to, {label, NO_INDEX}, 0});
}

/* The price is paid once, if any of the names behind the shared vertex is cut off. */
static void share_price(struct network *network, uint32_t *shared, uint32_t from, uint32_t to,
                        int64_t price)
{
    if (!*shared) {
        *shared = (uint32_t)network->vertex_count++;
        add_arc(network, from, *shared, price);
    }
    add_arc(network, *shared, to, 0);
}

static void add_need(struct network *network, const struct deferral *deferral,
                     const struct arc *arc)
{
    const struct name *name = deferral_name_of_arc(deferral, arc);
    uint32_t from = deferral->gone[arc->from]   ? arc->from
                    : deferral->gone[arc->also] ? arc->also
                                                : 0;
    if (!name || !name->chosen) {
        add_arc(network, from, arc->to, 0);
    } else if (!name->committed) {
        add_arc(network, from, arc->to, (int64_t)MAX(name->places, 1) * PLACE_NS);
        share_price(network, &network->files[arc->from], from, arc->to, FILE_NS);
        if (name->needs_table)
            share_price(network, &network->tables[arc->from], from, arc->to, TABLE_NS);
    }
}

/* Takes back the edits that are not worth their price. `before` has what is gone without any. */
static void weigh(struct deferral *deferral, const bool *before)
{
    size_t count = deferral->vertex_count;
    struct network network = {.vertex_count = count,
                              .files = memory_array(count, sizeof(uint32_t)),
                              .tables = memory_array(count, sizeof(uint32_t))};
    for (const struct arc *arc = deferral->arcs; arc && arc < deferral->arcs + deferral->arc_count;
         arc++)
        if (deferral->gone[arc->to] && !before[arc->from] && !before[arc->also] &&
            digraph_reaches(&deferral->digraph, arc->from))
            add_need(&network, deferral, arc);
    int64_t *gains = memory_array(network.vertex_count, sizeof *gains), total_ns = 0;
    for (size_t i = 0; i < count; i++) {
        total_ns += deferral->gain_ns[i];
        gains[i] = deferral->gone[i] && !before[i] ? deferral->gain_ns[i] : 0;
    }
    struct digraph graph;
    digraph_build(&graph, network.vertex_count, network.label_count, network.arcs,
                  network.arc_count);
    bool *cut_off = memory_array(network.vertex_count, sizeof *cut_off);
    bool is_worth_it = min_cut_best(&graph, network.prices, gains, cut_off) >=
                       MAX(LEAST_NS, total_ns / 100 * LEAST_PERCENT);
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++)
        name->chosen = name->committed || (name->chosen && is_worth_it && cut_off[name->vertex] &&
                                           !deferral_has_module(deferral, cut_off, name->holder));
    digraph_free(&graph);
    free(cut_off);
    free(gains);
    free(network.arcs);
    free(network.prices);
    free(network.files);
    free(network.tables);
}

static bool is_edited(const struct deferral *deferral, const struct name *name)
{
    return name->chosen && deferral->gone[name->vertex] &&
           !deferral_has_module(deferral, deferral->gone, name->holder);
}

/* Settles, and leaves the statements that may not be deferred. Returns whether there were any. */
static bool settle_and_object(struct deferral *deferral)
{
    deferral_settle(deferral);
    const struct statement *heard = NULL;
    bool any = false;
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++) {
        if (name->statement == heard || !is_edited(deferral, name))
            continue;
        heard = name->statement;
        const char *why = verdict_objects(deferral, heard);
        any |= why && deferral_leave(deferral, heard, why);
    }
    return any;
}

static void choose_all(struct deferral *deferral, bool with_new)
{
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++)
        name->chosen = name->committed || (with_new && !name->left);
}

size_t deferral_choose(struct deferral *deferral)
{
    bool *before = memory_array(deferral->vertex_count, sizeof *before);
    choose_all(deferral, false);
    deferral_settle(deferral);
    for (size_t i = 0; i < deferral->vertex_count; i++)
        before[i] = deferral->gone[i];
    do {
        /* Most objections show with everything deferred, which is quicker to work out. */
        do
            choose_all(deferral, true);
        while (settle_and_object(deferral));
        weigh(deferral, before);
    } while (settle_and_object(deferral));
    free(before);
    size_t count = 0;
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++) {
        name->chosen = name->committed || is_edited(deferral, name);
        count += name->chosen && !name->committed;
    }
    return count;
}
