/* Turns the spans of a trace into the nodes and edges of a graph. */
#include <stdlib.h>
#include <string.h>

#include "analysis/graph/graph.h"
#include "base/text.h"

struct wiring {
    struct graph *graph;
    const struct profile *profile;
    const struct process *family; /* the process that the current one is a fork of, or itself */
    int64_t interpreter;          /* of the current span */
    struct lookup nodes, edges;
    struct lookup kept_names; /* by package and name: the first import that asking for it set off */
    const struct span **latest_spans; /* by node: of the latest edge into it */
    struct arena names;
};

static struct node *add_node(struct wiring *wiring, struct module *module)
{
    struct graph *graph = wiring->graph;
    wiring->latest_spans =
        memory_grow(wiring->latest_spans, graph->node_count, sizeof *wiring->latest_spans);
    wiring->latest_spans[graph->node_count] = NULL;
    struct node *node = arena_bytes(&graph->arena, sizeof *node);
    *node = (struct node){.index = (uint32_t)graph->node_count, .module = module};
    APPEND(graph->nodes, graph->node_count, node);
    return node;
}

static struct node *node_for(struct wiring *wiring, struct module *module, int64_t interpreter)
{
    if (!module)
        return NULL;
    struct lookup_key key = {(uintptr_t)wiring->family, (uintptr_t)module, (uintptr_t)interpreter};
    struct node *node = lookup_get(&wiring->nodes, key);
    if (!node) {
        node = add_node(wiring, module);
        lookup_put(&wiring->nodes, key, node);
    }
    return node;
}

static struct node *node_named(struct wiring *wiring, const char *name)
{
    return node_for(wiring, profile_module(wiring->profile, name), wiring->interpreter);
}

static struct node *node_of(struct wiring *wiring, const struct span *module)
{
    return module ? node_for(wiring, profile_module_of(wiring->profile, module),
                             span_interpreter(module))
                  : wiring->graph->nodes[0];
}

static uint32_t label_of(const struct statement *statement)
{
    return statement ? (uint32_t)statement->index : NO_INDEX;
}

/* `from pkg import name` can run pkg.__getattr__, which imports: without the outer statement, the
 * inner one would not run. */
static const struct statement *trigger_of(const struct wiring *wiring, const struct span *import)
{
    const struct span *outermost = NULL;
    for (const struct span *outer = import->parent; outer && outer != import->module;
         outer = outer->parent)
        if (outer->category == CATEGORY_IMPORT)
            outermost = outer;
    return outermost ? profile_statement_of(wiring->profile, outermost) : NULL;
}

/* Most statements run once, and those need no place in the table. */
static bool is_repeated(struct wiring *wiring, const struct edge *edge,
                        const struct statement *trigger)
{
    const struct span **latest = &wiring->latest_spans[edge->to->index];
    if (edge->span && *latest == edge->span)
        return true;
    *latest = edge->span;
    if (edge->statement && edge->statement->span == edge->span)
        return false;
    struct lookup_key key = {(uintptr_t)((uint64_t)edge->from->index << 32 | edge->to->index),
                             (uintptr_t)edge->statement, (uintptr_t)trigger};
    if (lookup_get(&wiring->edges, key))
        return true;
    lookup_put(&wiring->edges, key, edge->to);
    return false;
}

static void connect(struct wiring *wiring, struct edge edge, const struct statement *trigger)
{
    if (!edge.from || !edge.to || edge.to == edge.from)
        return;
    struct graph *graph = wiring->graph;
    struct arc arc = {
        edge.from->index, edge.to->index, {label_of(edge.statement), label_of(trigger)}};
    if (is_repeated(wiring, &edge, trigger))
        return;
    graph->arcs = memory_grow(graph->arcs, graph->edge_count, sizeof arc);
    graph->arcs[graph->edge_count] = arc;
    APPEND(graph->edges, graph->edge_count, edge);
}

static void connect_parents(struct wiring *wiring, struct edge edge, const char *name,
                            const struct statement *trigger)
{
    /* No recorder writes a longer name, and the work grows with the square of the length. */
    for (const char *dot = strchr(name, '.'); dot && dot - name < TEXT_MOST_CHARACTERS;
         dot = strchr(dot + 1, '.')) {
        const char *parent =
            strings_find(&wiring->profile->trace->strings, name, (size_t)(dot - name));
        edge.to = parent ? node_named(wiring, parent) : NULL;
        connect(wiring, edge, trigger);
    }
}

/* To all that `import` needs. */
static void connect_targets(struct wiring *wiring, struct edge edge, const struct span *import,
                            const struct statement *trigger)
{
    edge.kind = EDGE_PARENT;
    connect_parents(wiring, edge, import->name, trigger);
    edge.kind = EDGE_TARGET;
    edge.to = node_of(wiring, import);
    connect(wiring, edge, trigger);

    const struct string_list *submodules = arg_list(import->args, KEY_SUBMODULES);
    for (size_t i = 0; i < submodules->count; i++) {
        arena_reset(&wiring->names);
        edge.to = node_named(
            wiring, arena_printf(&wiring->names, "%s.%s", import->name, submodules->items[i]));
        connect(wiring, edge, trigger);
    }
    for (const struct span *child = import->first_child; child; child = child->next_sibling) {
        if (child->category == CATEGORY_MODULE) {
            edge.to = node_of(wiring, child);
            connect(wiring, edge, trigger);
        }
    }
}

static bool is_need(const struct span *span)
{
    return span->category == CATEGORY_IMPORT && span->name[0] && !import_is_internal(span);
}

/* A package's __getattr__ tends to keep what it imports, so only the first statement to ask for a
 * name sets that import off. Without the first, the next one would. */
static void connect_kept_names(struct wiring *wiring, struct edge edge)
{
    const struct span *inner = edge.span->first_child, *previous = NULL;
    while (inner && !is_need(inner))
        inner = inner->next_sibling;
    const struct string_list *names = arg_list(edge.span->args, KEY_FROMLIST);
    for (size_t i = 0; i < names->count; i++) {
        struct lookup_key key = {(uintptr_t)wiring->family, (uintptr_t)edge.span->name,
                                 (uintptr_t)names->items[i]};
        const struct span *first = lookup_get(&wiring->kept_names, key);
        if (!first && inner)
            lookup_put(&wiring->kept_names, key, (void *)inner);
        if (!first || first == previous || first == inner)
            continue;
        for (const struct span *kept = previous = first; kept; kept = kept->next_sibling)
            if (is_need(kept))
                connect_targets(wiring, edge, kept, profile_statement_of(wiring->profile, kept));
    }
}

static void add_import(struct wiring *wiring, const struct span *span)
{
    struct edge edge = {.from = node_of(wiring, span->module),
                        .statement = profile_statement_of(wiring->profile, span),
                        .span = span};
    connect_targets(wiring, edge, span, trigger_of(wiring, span));
    connect_kept_names(wiring, edge);
}

static void add_module(struct wiring *wiring, const struct span *span)
{
    struct node *node = node_of(wiring, span);
    if (!node->span)
        node->span = span;
    node->self.memory_kb += module_own_share(span, KEY_MEMORY_KB);
    node->self.modules |= module_state_of(span) >= MODULE_UNFINISHED;
    if (!span->parent || !is_need(span->parent))
        connect(wiring, (struct edge){node_of(wiring, span->module), node, EDGE_DIRECT, NULL, span},
                trigger_of(wiring, span));

    const struct string_list *references = arg_list(span->args, KEY_REFERENCES);
    for (size_t i = 0; i < references->count; i++) {
        struct edge edge = {node, node_named(wiring, references->items[i]), EDGE_REFERENCE, NULL,
                            span};
        connect(wiring, edge, NULL);
        connect_parents(wiring, edge, references->items[i], NULL);
    }
}

static void add_span(struct wiring *wiring, const struct span *span)
{
    wiring->interpreter = span_interpreter(span);
    if (is_need(span))
        add_import(wiring, span);
    else if (span->category == CATEGORY_MODULE)
        add_module(wiring, span);
    struct node *node = node_of(wiring, span->category == CATEGORY_MODULE ? span : span->module);
    if (span->category == CATEGORY_EFFECT)
        APPEND(node->effects, node->effect_count, span);
    if (phase_is_self_time(phase_of(span)))
        node->self.time_ns += span_exclusive(span);
}

static void add_preloaded(struct wiring *wiring, const struct process *process)
{
    const struct string_list *preloaded = arg_list(process->header, KEY_PRELOADED);
    wiring->interpreter = 0;
    for (size_t i = 0; i < preloaded->count; i++)
        connect(wiring,
                (struct edge){wiring->graph->nodes[0], node_named(wiring, preloaded->items[i]),
                              EDGE_PRESENT, NULL, NULL},
                NULL);
}

void graph_build(struct graph *graph, const struct profile *profile)
{
    *graph = (struct graph){0};
    struct wiring wiring = {.graph = graph, .profile = profile};
    const struct process **families = memory_array(profile->trace->process_count, sizeof *families);
    add_node(&wiring, NULL);
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        bool forked = process->parent && arg_flag(process->header, KEY_FORKED);
        wiring.family = forked ? families[process->parent->index] : NULL;
        if (!wiring.family) {
            wiring.family = process;
            add_preloaded(&wiring, process);
        }
        families[process->index] = wiring.family;
        for (size_t j = 0; j < process->span_count; j++)
            add_span(&wiring, process->spans[j]);
    }
    free(families);
    free(wiring.latest_spans);
    lookup_free(&wiring.nodes);
    lookup_free(&wiring.edges);
    lookup_free(&wiring.kept_names);
    arena_free(&wiring.names);
    digraph_build(&graph->digraph, graph->node_count, profile->statement_count, graph->arcs,
                  graph->edge_count);
}
