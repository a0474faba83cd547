/* Weighs time against the size of the patch. A module that goes gains its time, an edit has a
 * price, and the cheapest cut of the graph says which edits to make. */
#include <string.h>
#include <sys/param.h>

#include "analysis/deferral/deferral.h"
#include "analysis/deferral/verdict.h"

/* What an edit must gain. They are absolute, so that a second run judges as the first did. */
enum {
    PLACE_NS = 100000,   /* for each place that changes */
    FILE_NS = 500000,    /* once for each file */
    TABLE_NS = 1000000,  /* once more if the file needs a module __getattr__ */
    HELPER_NS = 5000000, /* once for the helper's module, if any file does */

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
    int64_t table_ns;
    bool has_table;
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

static void add_table(struct network *network, uint32_t holder, uint32_t from, uint32_t to)
{
    network->has_table = true;
    share_price(network, &network->tables[holder], from, to, network->table_ns);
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
            add_table(network, arc->from, from, arc->to);
    }
}

/* The user's package whose loading gave it this public submodule as an attribute, or NULL. */
static const struct node *package_served_by(const struct analysis *analysis,
                                            const struct node *node)
{
    const char *name = node->module->name, *dot = strrchr(name, '.');
    if (!dot || !node->span || node->module->owner != OWNER_USER || *name == '_' ||
        strstr(name, "._"))
        return NULL;
    for (const struct span *span = node->span->parent; span; span = span->parent) {
        const struct module *outer =
            span->category == CATEGORY_MODULE ? profile_module_of(&analysis->profile, span) : NULL;
        if (outer && text_after(name, outer->name) == dot)
            return analysis->graph.first_node_of[outer->index];
    }
    return NULL;
}

/* A package that stays needs a __getattr__ for each such submodule that goes. */
static void add_attributes(struct network *network, const struct deferral *deferral,
                           const bool *before)
{
    const struct graph *graph = &deferral->analysis->graph;
    for (uint32_t i = 1; i < graph->node_count; i++) {
        const struct node *package = deferral->gone[i] && !before[i]
                                         ? package_served_by(deferral->analysis, graph->nodes[i])
                                         : NULL;
        if (!package || before[package->index])
            continue;
        uint32_t from = deferral->gone[package->index] ? package->index : 0;
        share_price(network, &network->files[package->index], from, i, FILE_NS);
        add_table(network, package->index, from, i);
    }
}

struct choice {
    bool *cut_off; /* by vertex; the caller frees it */
    int64_t worth_ns;
    bool may_need_helper;
};

static struct choice best_choice(const struct deferral *deferral, const bool *before,
                                 int64_t table_ns)
{
    size_t count = deferral->vertex_count;
    struct network network = {.vertex_count = count,
                              .files = memory_array(count, sizeof(uint32_t)),
                              .tables = memory_array(count, sizeof(uint32_t)),
                              .table_ns = table_ns};
    for (const struct arc *arc = deferral->arcs; arc && arc < deferral->arcs + deferral->arc_count;
         arc++)
        if (deferral->gone[arc->to] && !before[arc->from] && !before[arc->also] &&
            digraph_reaches(&deferral->digraph, arc->from))
            add_need(&network, deferral, arc);
    add_attributes(&network, deferral, before);
    int64_t *gains = memory_array(network.vertex_count, sizeof *gains);
    for (size_t i = 0; i < count; i++)
        gains[i] = deferral->gone[i] && !before[i] ? deferral->gain_ns[i] : 0;
    struct digraph graph;
    digraph_build(&graph, network.vertex_count, network.label_count, network.arcs,
                  network.arc_count);
    struct choice choice = {.cut_off = memory_array(network.vertex_count, sizeof(bool)),
                            .may_need_helper = network.has_table};
    choice.worth_ns = min_cut_best(&graph, network.prices, gains, choice.cut_off);
    digraph_free(&graph);
    free(gains);
    free(network.arcs);
    free(network.prices);
    free(network.files);
    free(network.tables);
    return choice;
}

/* Takes back the edits that are not worth their price. `before` has what is gone without any. */
static void weigh(struct deferral *deferral, const bool *before)
{
    int64_t total_ns = 0;
    for (size_t i = 0; i < deferral->vertex_count; i++)
        total_ns += deferral->gain_ns[i];
    bool has_helper = false;
    for (size_t i = 0; i < deferral->name_count; i++)
        has_helper |= deferral->names[i].committed && deferral->names[i].needs_table;
    struct choice choice = best_choice(deferral, before, TABLE_NS);
    /* A cut cannot charge a price once for all files, so it is taken again with no table at all. */
    if (choice.may_need_helper && !has_helper) {
        struct choice plain = best_choice(deferral, before, total_ns + 1);
        choice.worth_ns -= HELPER_NS;
        bool is_plain = plain.worth_ns >= choice.worth_ns;
        free(is_plain ? choice.cut_off : plain.cut_off);
        choice = is_plain ? plain : choice;
    }
    bool is_worth_it = choice.worth_ns >= MAX(LEAST_NS, total_ns / 100 * LEAST_PERCENT);
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++)
        name->chosen =
            name->committed || (name->chosen && is_worth_it && choice.cut_off[name->vertex] &&
                                !deferral_has_module(deferral, choice.cut_off, name->holder));
    free(choice.cut_off);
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
