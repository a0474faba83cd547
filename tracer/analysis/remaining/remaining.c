/* A library's cost is what would go if nothing imported any of its modules. So a library that five
 * statements share is one large row, although no single statement would save anything. The
 * user's modules that a library loads, as Django does its apps, are no part of its cost. */
#include "analysis/remaining/remaining.h"

#include <string.h>

#include "analysis/remaining/rest.h"

enum {
    LEAST_NS = 1000000,
    MOST_COSTS = 12
};

/* The first row whose `use` and `kind` fit applies. NULL fits all. */
static const struct {
    const char *use, *kind, *advice;
} remedies[] = {
    {"module", "base class",
     "Move that class into a module of its own, and import it where the class is used."},
    {"module", "decorator",
     "Move what it decorates into a module of its own, and import it where that is used."},
    {"module", "default", "Make the default None, and import it inside the function."},
    {"module", "annotation", "If nothing needs that annotation at run time, quote it."},
    {"module", NULL, "Compute that value in a function, on first use, and import it there."},
    {"star", NULL, "Import the names one by one, so that each can be deferred."},
    {"guarded", NULL, "Move the whole block into a function that runs on first use."},
    {"unused", NULL, "If it is not there for an effect, delete the import."},
    {"dynamic", NULL,
     "If that lookup never needs this name, move the import to where it is used."}};

static const char call_later[] = "Call that code later, or only in the commands that need it.";

struct row {
    struct remaining_cost cost;
    const struct package *library; /* or else */
    const struct module *own;
    size_t first_holder, holder_count; /* in the readings */
};

/* With `frees_own`, the program itself imports those of the user's modules that a library loads. */
static void build_digraph(const struct rest *rest, struct digraph *digraph, bool frees_own)
{
    const struct graph *graph = rest->graph;
    const bool *gone = rest->input->gone;
    struct arc *arcs = arena_array(rest->arena, graph->edge_count, sizeof *arcs);
    size_t count = 0;
    for (size_t i = 0; i < graph->edge_count; i++) {
        struct edge edge = graph_edge(graph, i);
        const struct module *from = edge.from->module, *to = edge.to->module;
        if ((from && gone[from->index]) || (to && gone[to->index]))
            continue;
        struct arc *arc = &arcs[count++];
        *arc = graph->arcs[i];
        if (frees_own && to && to->owner == OWNER_USER &&
            !(edge.statement && edge.statement->owner == OWNER_USER))
            arc->from = arc->also = 0;
    }
    digraph_build(digraph, graph->node_count, graph->digraph.label_count, arcs, count);
}

static struct indexes lost_without(const struct rest *rest, const struct package *library)
{
    uint32_t *nodes = NULL;
    size_t count = 0;
    for (const struct module *module = library->first_module; module;
         module = module->next_in_package)
        for (const struct node *node = rest->graph->first_node_of[module->index]; node;
             node = node->next_of_module)
            APPEND(nodes, count, node->index);
    struct indexes lost =
        digraph_lost(&rest->for_costs, (struct indexes){nodes, count}, (struct indexes){0});
    free(nodes);
    return lost;
}

static int by_cost(const void *left, const void *right)
{
    const struct remaining_cost *a = left, *b = right;
    int order = ORDER(b->cost.time_ns, a->cost.time_ns);
    return order ? order : strcmp(a->name, b->name);
}

static bool stays(const struct rest *rest, const struct module *module)
{
    return module->owner == OWNER_USER && module_is_loaded(module) &&
           !rest->input->gone[module->index];
}

static struct row *list_rows(const struct rest *rest, size_t *count)
{
    const struct profile *profile = rest->profile;
    struct row *rows = NULL;
    for (size_t i = 0; i < profile->package_count; i++) {
        const struct package *package = profile->packages[i];
        if (package->owner != OWNER_USER)
            ARENA_APPEND(
                rest->arena, rows, *count,
                (struct row){{.name = package->name,
                              .cost = graph_cost(rest->graph, lost_without(rest, package))},
                             .library = package});
    }
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        if (stays(rest, module))
            ARENA_APPEND(rest->arena, rows, *count,
                         (struct row){{.name = module->name,
                                       .cost = {module->self_ns, module->memory_kb, 1}},
                                      .own = module});
    }
    SORT(rows, *count, by_cost);
    return rows;
}

/* False if a larger row has some of this one's modules already. */
static bool take_modules(const struct rest *rest, const struct row *row, bool *taken)
{
    if (row->own)
        return !taken[row->own->index];
    struct indexes lost = lost_without(rest, row->library);
    for (size_t i = 0; i < lost.count; i++)
        if (taken[rest->graph->nodes[lost.items[i]]->module->index])
            return false;
    for (size_t i = 0; i < lost.count; i++)
        taken[rest->graph->nodes[lost.items[i]]->module->index] = true;
    return true;
}

static void add_holder(const struct rest *rest, struct row *row,
                       struct remaining_readings *readings, const struct statement *statement)
{
    for (size_t i = row->first_holder; i < readings->holder_count; i++)
        if (readings->holders[i].statement == statement)
            return;
    ARENA_APPEND(rest->arena, readings->holders, readings->holder_count,
                 (struct holder_reading){statement, "", "", ""});
    row->holder_count++;
}

/* The user's statements that import it. Failing those, the nearest through which it loads. */
static void add_holders(const struct rest *rest, struct row *row,
                        struct remaining_readings *readings)
{
    const struct graph *graph = rest->graph;
    uint32_t node = 0;
    row->first_holder = readings->holder_count;
    for (size_t i = 0; i < graph->edge_count; i++) {
        struct edge edge = graph_edge(graph, i);
        const struct module *module = edge.to->module;
        if (!(row->own ? module == row->own : module->package == row->library) ||
            !digraph_reaches(&rest->digraph, edge.to->index))
            continue;
        node = node ? node : edge.to->index;
        if (rest_holds(rest, &edge) && !(row->own && row->holder_count))
            add_holder(rest, row, readings, edge.statement);
    }
    while (node && !row->holder_count) {
        const struct arc *arc = &rest->digraph.arcs[rest->digraph.tree_arc[node]];
        const struct statement *statement =
            arc->labels[0] == NO_INDEX ? NULL : rest->profile->statements[arc->labels[0]];
        if (statement && statement->owner == OWNER_USER && statement_is_editable(statement))
            add_holder(rest, row, readings, statement);
        node = arc->from;
    }
}

static void list_files(const struct rest *rest, struct remaining_readings *readings)
{
    const struct profile *profile = rest->profile;
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        if (stays(rest, module) && module->span &&
            arg_is(module->span->args, KEY_KIND, KIND_SOURCE))
            ARENA_APPEND(
                rest->arena, readings->files, readings->file_count,
                (struct command_reading){.module = module,
                                         .span = module->span,
                                         .file = arg_text(module->span->args, KEY_ORIGIN)});
    }
    for (size_t i = 0; i < profile->statement_count; i++) {
        const struct statement *statement = profile->statements[i];
        if (statement->owner == OWNER_USER &&
            arg_is(statement->span->args, KEY_IMPORTER, "__main__")) {
            ARENA_APPEND(
                rest->arena, readings->files, readings->file_count,
                (struct command_reading){.span = statement->span, .file = statement->file});
            return;
        }
    }
}

/* Why a statement stays. In rising order of how hard it is to move. */
enum hold {
    HOLD_NONE, /* it is deferred, and something else loads its module */
    HOLD_TOO_SMALL,
    HOLD_CALLED,
    HOLD_USED,
    HOLD_REFUSED,
    HOLD_SOURCE
};

struct explanation {
    enum hold hold;
    const char *reason, *advice;
};

static const char *remedy_for(const struct holder_reading *holder)
{
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (strcmp(remedies[i].use, holder->use) == 0 &&
            (!remedies[i].kind || strcmp(remedies[i].kind, holder->kind) == 0))
            return remedies[i].advice;
    return NULL;
}

static struct explanation explain_name(const struct rest *rest, const struct holder_reading *holder,
                                       const struct name *name)
{
    const char *remedy = remedy_for(holder), *left = name->left;
    bool is_used_at_import = strcmp(holder->use, "module") == 0;
    if (name->chosen)
        return (struct explanation){HOLD_NONE, "start-up loads it even with this import deferred",
                                    call_later};
    if (remedy && (left || is_used_at_import))
        return (struct explanation){HOLD_SOURCE, is_used_at_import ? holder->reason : left, remedy};
    if (name->use)
        return (struct explanation){
            HOLD_USED,
            arena_printf(rest->arena, "start-up uses %s, at %s:%lld", name->bound,
                         rest_path(rest, name->use->file ? name->use->file : "?"),
                         (long long)name->use->line),
            call_later};
    if (left)
        return (struct explanation){HOLD_REFUSED, left,
                                    "If that does no harm here, move the import to where it is "
                                    "used. For an effect, fix --accept does so."};
    return (struct explanation){HOLD_TOO_SMALL,
                                "deferring it would win too little, or other code needs it too",
                                "To see what else needs it, run importtrace why on a trace."};
}

static struct explanation explain_holder(const struct rest *rest,
                                         const struct holder_reading *holder)
{
    struct explanation found = {HOLD_CALLED, "start-up calls the code that imports it", call_later};
    const struct name *first = rest->input->deferral->first_of[holder->statement->index];
    EACH_NAME(name, rest->input->deferral, holder->statement)
    {
        struct explanation one = explain_name(rest, holder, name);
        found = name == first || one.hold > found.hold ? one : found;
    }
    return found;
}

/* It shows the statement that is hardest to move. */
static void explain(const struct rest *rest, struct row *row,
                    const struct remaining_readings *readings)
{
    const struct holder_reading *holders = readings->holders + row->first_holder;
    const struct statement *shown = holders[0].statement;
    struct explanation best = explain_holder(rest, holders);
    for (size_t i = 1; i < row->holder_count; i++) {
        struct explanation one = explain_holder(rest, &holders[i]);
        shown = one.hold > best.hold ? holders[i].statement : shown;
        best = one.hold > best.hold ? one : best;
    }
    struct remaining_cost *cost = &row->cost;
    cost->file = rest_path(rest, shown->file);
    cost->line = shown->line;
    cost->other_statements = row->holder_count - 1;
    cost->reason = best.reason;
    cost->advice = best.advice;
    if (row->library && !name_is_within(shown->target, row->library->name))
        cost->reason = arena_printf(rest->arena, "%s loads it, and %s", shown->target, best.reason);
    if (row->own && best.hold != HOLD_REFUSED)
        cost->advice = "This is the module's own body. To see which statements to move into "
                       "functions, trace it with run --lines.";
}

struct remaining remaining_find(const struct remaining_input *input, struct arena *arena)
{
    const struct analysis *analysis = input->deferral->analysis;
    const struct profile *profile = &analysis->profile;
    struct rest rest = {input, profile, &analysis->graph, .arena = arena};
    build_digraph(&rest, &rest.digraph, false);
    build_digraph(&rest, &rest.for_costs, true);
    size_t count = 0, kept = 0;
    struct row *rows = list_rows(&rest, &count);
    struct remaining_readings readings = {0};
    bool *taken = arena_array(arena, profile->module_count, sizeof *taken);
    for (size_t i = 0; i < count && kept < MOST_COSTS && rows[i].cost.cost.time_ns >= LEAST_NS;
         i++) {
        if (take_modules(&rest, &rows[i], taken))
            add_holders(&rest, &rows[i], &readings);
        if (rows[i].holder_count)
            rows[kept++] = rows[i];
    }
    list_files(&rest, &readings);
    if (kept)
        input->read(&readings, arena);
    struct remaining remaining = {.subcommands = subcommands_find(&rest, &readings)};
    for (size_t i = 0; i < kept; i++) {
        explain(&rest, &rows[i], &readings);
        ARENA_APPEND(arena, remaining.costs, remaining.count, rows[i].cost);
    }
    digraph_free(&rest.digraph);
    digraph_free(&rest.for_costs);
    return remaining;
}
