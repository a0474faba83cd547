/* Turns the spans of a trace into the nodes and edges of a graph. */
#include <stdlib.h>
#include <string.h>

#include "analysis/graph/graph.h"
#include "base/text.h"

struct latest_node {
    struct node *node;
    const struct process *fork_root;
    int64_t interpreter;
};

struct builder {
    struct graph *graph;
    const struct profile *profile;
    const struct process *fork_root; /* the process that the current one is a fork of, or itself */
    int64_t interpreter;             /* of the current span */
    struct lookup nodes, edges;
    struct latest_node *latest_nodes; /* by module: nearly always the one that is wanted */
    struct lookup
        cached_names; /* by package and name: the first import that asking for it set off */
    struct lookup latest_imports; /* by track and enclosing span: the last that nothing set off */
    const struct span **latest_spans; /* by node: of the latest edge into it */
    struct arena names;
};

static struct node *add_node(struct builder *builder, struct module *module)
{
    struct graph *graph = builder->graph;
    builder->latest_spans =
        memory_grow(builder->latest_spans, graph->node_count, sizeof *builder->latest_spans);
    builder->latest_spans[graph->node_count] = NULL;
    struct node *node = arena_bytes(&graph->arena, sizeof *node);
    *node = (struct node){.index = (uint32_t)graph->node_count, .module = module};
    ARENA_APPEND(&graph->arena, graph->nodes, graph->node_count, node);
    return node;
}

static struct lookup_key node_key(const struct builder *builder, const struct module *module,
                                  int64_t interpreter)
{
    return (struct lookup_key){(uintptr_t)builder->fork_root, (uintptr_t)module,
                               (uintptr_t)interpreter};
}

static struct node *node_for(struct builder *builder, struct module *module, int64_t interpreter)
{
    if (!module)
        return NULL;
    struct latest_node *latest = &builder->latest_nodes[module->index];
    if (latest->fork_root == builder->fork_root && latest->interpreter == interpreter)
        return latest->node;
    struct lookup_key key = node_key(builder, module, interpreter);
    struct node *node = lookup_get(&builder->nodes, key);
    if (!node) {
        node = add_node(builder, module);
        lookup_put(&builder->nodes, key, node);
    }
    *latest = (struct latest_node){node, builder->fork_root, interpreter};
    return node;
}

static struct node *node_named(struct builder *builder, const char *name)
{
    return node_for(builder, profile_module(builder->profile, name), builder->interpreter);
}

static struct node *node_of(struct builder *builder, const struct span *module)
{
    return module ? node_for(builder, profile_module_of(builder->profile, module),
                             span_interpreter(module))
                  : builder->graph->nodes[0];
}

static uint32_t label_of(const struct statement *statement)
{
    return statement ? statement->index : NO_INDEX;
}

/* `from pkg import name` can run pkg.__getattr__, which imports: without the outer statement, the
 * inner one would not run. */
static const struct statement *enclosing_statement(const struct builder *builder,
                                                   const struct span *import)
{
    const struct span *outermost = NULL;
    for (const struct span *outer = import->parent; outer && outer != import->module;
         outer = outer->parent)
        if (outer->category == CATEGORY_IMPORT)
            outermost = outer;
    return outermost ? profile_statement_of(builder->profile, outermost) : NULL;
}

/* Whether `import` is made by a __getattr__ on behalf of the statement `before`. After the span of
 * `from pkg import name` has ended, the interpreter fetches the name, which runs __getattr__ a
 * second time. For a module that is not a package, that is the only time. */
static bool fetches_name_for(const struct builder *builder, const struct span *import,
                             const struct span *before)
{
    if (!before || !arg_list(before->args, KEY_FROMLIST)->count ||
        !arg_text(import->args, KEY_FUNCTION))
        return false;
    const struct statement *statement = profile_statement_of(builder->profile, import);
    for (const struct span *inner = before->first_child; inner; inner = inner->next_sibling)
        if (inner->category == CATEGORY_IMPORT &&
            profile_statement_of(builder->profile, inner) == statement)
            return true;
    const struct module *asked = profile_module_of(builder->profile, before);
    return asked && asked->span && !arg_flag(asked->span->args, KEY_PACKAGE) &&
           arg_is(import->args, KEY_IMPORTER, before->name) &&
           arg_is(import->args, KEY_FUNCTION, "__getattr__");
}

static const struct statement *trigger_of_import(struct builder *builder, const struct span *import)
{
    const struct statement *trigger = enclosing_statement(builder, import);
    if (trigger)
        return trigger;
    struct lookup_key key = {(uintptr_t)import->track, (uintptr_t)import->parent, 0};
    const struct span *before = lookup_get(&builder->latest_imports, key);
    if (fetches_name_for(builder, import, before))
        return profile_statement_of(builder->profile, before);
    lookup_put(&builder->latest_imports, key, (void *)import);
    return NULL;
}

/* The module whose function made this import, if it is not the one that is running. It must be a
 * module that the trace saw run, because code can set __name__ to anything. */
static struct node *holder_of(const struct builder *builder, const struct span *import)
{
    const char *name = arg_text(import->args, KEY_IMPORTER);
    if (!name || (import->module && import->module->name == name))
        return NULL;
    const struct module *module = profile_module_interned(builder->profile, name);
    struct node *node =
        lookup_get(&builder->nodes, node_key(builder, module, builder->interpreter));
    return node && node->self.modules ? node : NULL;
}

/* An import inside a function needs two modules: the running one and the function's holder. The
 * search for cuts follows only `from`, so the holder goes there when it is the likelier reason for
 * the import: when the program itself is the caller, or the target is in the holder's package. */
static struct arc arc_of(const struct edge *edge, const struct statement *trigger)
{
    struct arc arc = {.from = edge->from->index,
                      .to = edge->to->index,
                      .labels = {label_of(edge->statement), label_of(trigger)},
                      .also = edge->holder ? edge->holder->index : 0};
    if (edge->holder && (!arc.from || edge->holder->module->package == edge->to->module->package)) {
        arc.also = arc.from;
        arc.from = edge->holder->index;
    }
    return arc;
}

/* Whether the graph has this edge already. Most statements run only once, so the edges of a
 * statement's first run are not put in the table. */
static bool is_repeated(struct builder *builder, const struct edge *edge,
                        const struct statement *trigger)
{
    const struct span **latest = &builder->latest_spans[edge->to->index];
    if (edge->span && *latest == edge->span)
        return true;
    *latest = edge->span;
    if (edge->statement && edge->statement->span == edge->span)
        return false;
    struct lookup_key key = {(uintptr_t)((uint64_t)edge->from->index << 32 | edge->to->index),
                             (uintptr_t)edge->statement, (uintptr_t)trigger};
    if (lookup_get(&builder->edges, key))
        return true;
    lookup_put(&builder->edges, key, edge->to);
    return false;
}

static void connect(struct builder *builder, struct edge edge, const struct statement *trigger)
{
    if (!edge.from || !edge.to || edge.to == edge.from)
        return;
    struct graph *graph = builder->graph;
    if (is_repeated(builder, &edge, trigger))
        return;
    struct arc arc = arc_of(&edge, trigger);
    graph->arcs = memory_grow(graph->arcs, graph->edge_count, sizeof arc);
    graph->arcs[graph->edge_count] = arc;
    APPEND(graph->origins, graph->edge_count,
           (struct edge_origin){edge.span, edge.kind, arc.from != edge.from->index});
}

static void connect_parents(struct builder *builder, struct edge edge, const char *name,
                            const struct statement *trigger)
{
    /* No recorder writes a longer name, and the work grows with the square of the length. */
    for (const char *dot = strchr(name, '.'); dot && dot - name < TEXT_MOST_CHARACTERS;
         dot = strchr(dot + 1, '.')) {
        const char *parent =
            strings_find(&builder->profile->trace->strings, name, (size_t)(dot - name));
        edge.to = node_for(builder, profile_module_interned(builder->profile, parent),
                           builder->interpreter);
        connect(builder, edge, trigger);
    }
}

/* Adds an edge to every module that `import` needs: its target, the target's parents, and the
 * submodules that it names or loads. */
static void connect_targets(struct builder *builder, struct edge edge, const struct span *import,
                            const struct statement *trigger)
{
    edge.kind = EDGE_PARENT;
    connect_parents(builder, edge, import->name, trigger);
    edge.kind = EDGE_TARGET;
    edge.to = node_of(builder, import);
    connect(builder, edge, trigger);

    const struct string_list *submodules = arg_list(import->args, KEY_SUBMODULES);
    for (size_t i = 0; i < submodules->count; i++) {
        arena_reset(&builder->names);
        edge.to = node_named(
            builder, arena_printf(&builder->names, "%s.%s", import->name, submodules->items[i]));
        connect(builder, edge, trigger);
    }
    for (const struct span *child = import->first_child; child; child = child->next_sibling) {
        if (child->category == CATEGORY_MODULE) {
            edge.to = node_of(builder, child);
            connect(builder, edge, trigger);
        }
    }
}

static bool needs_a_module(const struct span *span)
{
    return span->category == CATEGORY_IMPORT && span->name[0] && !import_is_internal(span);
}

/* A package's __getattr__ tends to keep what it imports, so only the first statement to ask for a
 * name sets that import off. Without the first, the next one would. */
static void connect_cached_names(struct builder *builder, struct edge edge)
{
    const struct span *inner = edge.span->first_child, *previous = NULL;
    while (inner && !needs_a_module(inner))
        inner = inner->next_sibling;
    const struct string_list *names = arg_list(edge.span->args, KEY_FROMLIST);
    for (size_t i = 0; i < names->count; i++) {
        struct lookup_key key = {(uintptr_t)builder->fork_root, (uintptr_t)edge.span->name,
                                 (uintptr_t)names->items[i]};
        const struct span *first = lookup_get(&builder->cached_names, key);
        if (!first && inner)
            lookup_put(&builder->cached_names, key, (void *)inner);
        if (!first || first == previous || first == inner)
            continue;
        for (const struct span *kept = previous = first; kept; kept = kept->next_sibling)
            if (needs_a_module(kept))
                connect_targets(builder, edge, kept, profile_statement_of(builder->profile, kept));
    }
}

static void add_import(struct builder *builder, const struct span *span)
{
    struct edge edge = {.from = node_of(builder, span->module),
                        .statement = profile_statement_of(builder->profile, span),
                        .span = span,
                        .holder = holder_of(builder, span)};
    connect_targets(builder, edge, span, trigger_of_import(builder, span));
    connect_cached_names(builder, edge);
}

static int64_t freed_by(const struct span *module)
{
    int64_t freed_kb = -arg_number(module->args, KEY_MEMORY_KB);
    for (const struct span *inner = module->first_child; inner;) {
        bool nested = inner->category == CATEGORY_MODULE;
        freed_kb += nested ? arg_number(inner->args, KEY_MEMORY_KB) : 0;
        inner = span_next_within(module, inner, !nested);
    }
    return freed_kb > 0 && arg_find(module->args, KEY_MEMORY_KB) ? freed_kb : 0;
}

static void add_module(struct builder *builder, const struct span *span)
{
    struct node *node = node_of(builder, span);
    if (!node->span)
        node->span = span;
    if (profile_counts(builder->profile, span->track->process)) {
        node->self.memory_kb += module_own_share(span, KEY_MEMORY_KB);
        node->self.time_ns += module_self_ns(span);
        node->freed_kb += freed_by(span);
    }
    node->self.modules |= module_state_of(span) >= MODULE_UNFINISHED;
    if (!span->parent || !needs_a_module(span->parent))
        connect(builder,
                (struct edge){node_of(builder, span->module), node, EDGE_DIRECT, .span = span},
                enclosing_statement(builder, span));

    const struct string_list *references = arg_list(span->args, KEY_REFERENCES);
    for (size_t i = 0; i < references->count; i++) {
        struct edge edge = {node, node_named(builder, references->items[i]), EDGE_REFERENCE,
                            .span = span};
        connect(builder, edge, NULL);
        connect_parents(builder, edge, references->items[i], NULL);
    }
}

static void add_span(struct builder *builder, const struct span *span)
{
    builder->interpreter = span_interpreter(span);
    if (needs_a_module(span))
        add_import(builder, span);
    else if (span->category == CATEGORY_MODULE)
        add_module(builder, span);
    bool counts = profile_counts(builder->profile, span->track->process);
    const struct module *running = profile_module_of(builder->profile, span->module);
    if (span->category == CATEGORY_EFFECT && (counts || (running && !running->effects))) {
        struct node *node = node_of(builder, span->module);
        ARENA_APPEND(&builder->graph->arena, node->effects, node->effect_count, span);
    }
    if (counts && !span->module && span->category != CATEGORY_MODULE &&
        phase_is_self_time(phase_of(span)))
        builder->graph->nodes[0]->self.time_ns += span_exclusive(span);
}

static void add_preloaded(struct builder *builder, const struct process *process)
{
    const struct string_list *preloaded = arg_list(process->header, KEY_PRELOADED);
    builder->interpreter = 0;
    for (size_t i = 0; i < preloaded->count; i++)
        connect(builder,
                (struct edge){builder->graph->nodes[0], node_named(builder, preloaded->items[i]),
                              .kind = EDGE_PRESENT},
                NULL);
}

void graph_build(struct graph *graph, const struct profile *profile)
{
    *graph = (struct graph){.statements = profile->statements};
    struct builder builder = {.graph = graph, .profile = profile};
    const struct process **fork_roots =
        memory_array(profile->trace->process_count, sizeof *fork_roots);
    builder.latest_nodes = memory_array(profile->module_count, sizeof *builder.latest_nodes);
    add_node(&builder, NULL);
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        bool forked = process->parent && arg_flag(process->header, KEY_FORKED);
        builder.fork_root = forked ? fork_roots[process->parent->index] : NULL;
        if (!builder.fork_root) {
            builder.fork_root = process;
            add_preloaded(&builder, process);
        }
        fork_roots[process->index] = builder.fork_root;
        for (size_t j = 0; j < process->span_count; j++)
            add_span(&builder, process->spans[j]);
    }
    free(fork_roots);
    free(builder.latest_spans);
    free(builder.latest_nodes);
    lookup_free(&builder.nodes);
    lookup_free(&builder.edges);
    lookup_free(&builder.cached_names);
    lookup_free(&builder.latest_imports);
    arena_free(&builder.names);
    digraph_build(&graph->digraph, graph->node_count, profile->statement_count, graph->arcs,
                  graph->edge_count);
}
