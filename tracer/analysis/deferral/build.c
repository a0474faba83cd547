/* Makes the model's vertices and arcs from the import graph and the recorded reads. */
#include <string.h>
#include <sys/param.h>

#include "analysis/deferral/deferral.h"
#include "analysis/deferral/gain.h"

/* In a list of the names that one `from module import name` binds, anywhere in the program. */
struct copy {
    const struct name *name;
    const struct copy *next;
};

static void add_arc(struct deferral *deferral, struct arc arc, const struct use *read)
{
    deferral->reads = memory_grow((void *)deferral->reads, deferral->arc_count, sizeof read);
    deferral->reads[deferral->arc_count] = read;
    APPEND(deferral->arcs, deferral->arc_count, arc);
}

static struct arc arc_between(uint32_t from, uint32_t to, uint32_t label)
{
    return (struct arc){.from = from, .to = to, .labels = {label, NO_INDEX}};
}

static bool has_names(const struct deferral *deferral, const struct statement *statement)
{
    const struct args *args = statement->span->args;
    bool is_watched = uses_of(deferral->analysis)->of_statement[statement->index].bindings;
    bool on_trial = deferral->purpose == FOR_TRIAL;
    if (on_trial && !statement_is_editable(statement))
        return false;
    return (statement->owner == OWNER_USER || (is_watched && !on_trial)) &&
           arg_is(args, KEY_VIA, via_names[VIA_STATEMENT]) && !arg_text(args, KEY_FUNCTION);
}

static void add_names(struct deferral *deferral, const struct statement *statement)
{
    const struct statement_uses *own = &uses_of(deferral->analysis)->of_statement[statement->index];
    const struct string_list *fromlist = arg_list(statement->span->args, KEY_FROMLIST);
    const struct module *holder =
        profile_module_of(&deferral->analysis->profile, statement->span->module);
    for (size_t i = 0; i < MAX(fromlist->count, 1); i++) {
        struct name name = {.statement = statement,
                            .holder = holder,
                            .imported = fromlist->count ? fromlist->items[i] : NULL,
                            .binding = i < own->binding_count ? &own->bindings[i] : NULL,
                            .vertex = (uint32_t)deferral->vertex_count++,
                            .places = 1};
        name.bound = name.binding && name.binding->name ? name.binding->name
                     : name.imported                    ? name.imported
                                     : name_head(&deferral->arena, statement->target);
        name.needs_table = holder && arg_flag(statement->span->module->args, KEY_PACKAGE);
        APPEND(deferral->names, deferral->name_count, name);
    }
}

/* An import that a package's __getattr__ makes has two labels. It belongs to the statement that
 * asked the package for a name, which is the one at module level. */
static size_t slot_with_names(const struct deferral *deferral, const struct arc *arc)
{
    size_t slot = 0;
    while (slot < COUNT_OF(arc->labels) &&
           (arc->labels[slot] == NO_INDEX || !deferral->first_of[arc->labels[slot]]))
        slot++;
    return slot;
}

/* Routes an arc of the import graph through the names of its statement. A statement has several
 * arcs, so `importers` keeps, for each name, 1 + the vertex that already has an arc to it. */
static void add_import(struct deferral *deferral, size_t index, uint32_t *importers)
{
    struct arc arc = deferral->analysis->graph.arcs[index];
    size_t slot = slot_with_names(deferral, &arc);
    if (slot == COUNT_OF(arc.labels)) {
        add_arc(deferral, arc, NULL);
        return;
    }
    struct edge edge = graph_edge(&deferral->analysis->graph, index);
    const struct statement *statement = deferral->analysis->profile.statements[arc.labels[slot]];
    const char *rest = text_after(edge.to->module->name, statement->target);
    const char *submodule = rest && *rest == '.' ? rest + 1 : "";
    bool is_listed = string_list_has(arg_list(statement->span->args, KEY_FROMLIST), submodule);
    /* All processes share a name's vertex. With `also`, it loads the module only in the process
     * whose importer is needed. */
    arc.also = (edge.holder ? edge.holder : edge.from)->index;
    EACH_NAME(name, deferral, statement)
    {
        uint32_t *importer = &importers[name - deferral->names];
        if (*importer != edge.from->index + 1)
            add_arc(
                deferral,
                arc_between(edge.from->index, name->vertex, deferral_label(deferral, name->vertex)),
                NULL);
        *importer = edge.from->index + 1;
        arc.from = name->vertex;
        if (!is_listed || strcmp(name->imported, submodule) == 0)
            add_arc(deferral, arc, NULL);
    }
}

static struct name *name_of(const struct deferral *deferral, const struct binding *binding)
{
    struct name *first = binding ? deferral->first_of[binding->statement->index] : NULL;
    return first && first->binding ? first + (binding - first->binding) : NULL;
}

static void add_read(struct deferral *deferral, const struct use *use, struct lookup *seen)
{
    struct name *name = name_of(deferral, use->binding);
    const struct name *copy = name_of(deferral, use->feeds);
    if (!name)
        return;
    name->use = name->use ? name->use : use;
    /* The editor can move some reads out of a module's body, such as annotations. Its survey says
     * which. */
    bool is_in_body = !copy && use->during == name->holder && !use->function;
    name->is_read_by_body |= is_in_body;
    if (is_in_body && deferral->purpose != FOR_VERDICTS)
        return;
    /* The trace does not say who called a function, so its reads count if its module stays. */
    const struct module *user = use->during ? use->during : use->reader;
    user = user ? user : name->holder;
    struct lookup_key key = {(uintptr_t)name, (uintptr_t)copy, (uintptr_t)user};
    if (lookup_get(seen, key))
        return;
    lookup_put(seen, key, name);
    const struct node *node = user ? deferral->analysis->graph.first_node_of[user->index] : NULL;
    if (copy || !node)
        add_arc(deferral, arc_between(copy ? copy->vertex : 0, name->vertex, NO_INDEX), use);
    for (; node && !copy; node = node->next_of_module)
        add_arc(deferral, arc_between(node->index, name->vertex, NO_INDEX), use);
}

static struct lookup_key copy_key(struct deferral *deferral, const struct module *module,
                                  const char *global)
{
    const char *text = strings_intern(&deferral->texts, global, strlen(global));
    return (struct lookup_key){(uintptr_t)module, (uintptr_t)text, 0};
}

static void list_copies(struct deferral *deferral)
{
    const struct profile *profile = &deferral->analysis->profile;
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++) {
        const struct module *source = profile_module_of(profile, name->statement->span);
        if (!name->imported || !source || source->owner != OWNER_USER)
            continue;
        struct lookup_key key = copy_key(deferral, source, name->imported);
        struct copy *copy = arena_bytes(&deferral->arena, sizeof *copy);
        *copy = (struct copy){name, lookup_get(&deferral->copies, key)};
        lookup_put(&deferral->copies, key, copy);
    }
}

void deferral_provide(struct deferral *deferral, const struct name *name, const char *global)
{
    const struct copy *copy =
        lookup_get(&deferral->copies, copy_key(deferral, name->holder, global));
    for (; copy; copy = copy->next)
        if (copy->name != name)
            add_arc(deferral, arc_between(copy->name->vertex, name->vertex, NO_INDEX), NULL);
}

void deferral_index(struct deferral *deferral)
{
    digraph_free(&deferral->digraph);
    digraph_build(&deferral->digraph, deferral->vertex_count,
                  deferral_label(deferral, (uint32_t)deferral->vertex_count), deferral->arcs,
                  deferral->arc_count);
}

static void add_arcs(struct deferral *deferral)
{
    const struct graph *graph = &deferral->analysis->graph;
    const struct uses *uses = uses_of(deferral->analysis);
    uint32_t *importers = memory_array(deferral->name_count, sizeof *importers);
    struct lookup seen = {0};
    for (size_t i = 0; i < graph->edge_count; i++)
        add_import(deferral, i, importers);
    for (size_t i = 0; i < uses->count; i++)
        add_read(deferral, uses->all[i], &seen);
    /* Where reads may be missing, the statements themselves still show who copies a name. */
    list_copies(deferral);
    for (struct name *name = deferral->names; name && name < deferral->names + deferral->name_count;
         name++)
        if (!name->binding || uses->of_statement[name->statement->index].unwatched)
            deferral_provide(deferral, name, name->bound);
    lookup_free(&seen);
    free(importers);
}

void deferral_build(struct deferral *deferral, const struct analysis *analysis,
                    enum purpose purpose)
{
    const struct profile *profile = &analysis->profile;
    const struct graph *graph = &analysis->graph;
    *deferral = (struct deferral){analysis, purpose, .vertex_count = graph->node_count};
    struct arena *arena = &deferral->arena;
    for (size_t i = 0; i < profile->statement_count; i++)
        if (has_names(deferral, profile->statements[i]))
            add_names(deferral, profile->statements[i]);
    deferral->first_of = arena_array(arena, profile->statement_count, sizeof *deferral->first_of);
    for (size_t i = deferral->name_count; i-- > 0;)
        deferral->first_of[deferral->names[i].statement->index] = &deferral->names[i];
    add_arcs(deferral);
    deferral_index(deferral);
    deferral->gone = arena_array(arena, deferral->vertex_count, sizeof(bool));
    deferral->supposed = arena_array(arena, deferral->vertex_count, sizeof(bool));
    deferral->gain_ns = arena_array(arena, deferral->vertex_count, sizeof(int64_t));
    for (size_t i = 1; i < graph->node_count; i++)
        deferral->gain_ns[i] = gain_of_time(analysis->overhead, graph->nodes[i]->self.time_ns);
}

void deferral_require(struct deferral *deferral, const struct module *module)
{
    const struct analysis *analysis = deferral->analysis;
    for (; module;
         module = profile_module(&analysis->profile, name_parent(&deferral->arena, module->name)))
        for (const struct node *node = analysis->graph.first_node_of[module->index]; node;
             node = node->next_of_module)
            add_arc(deferral, arc_between(0, node->index, deferral_label(deferral, node->index)),
                    NULL);
    deferral_index(deferral);
}

/* The innermost module around the span that `profile` has too. The span may be from another run. */
static const struct module *module_running_at(const struct profile *profile,
                                              const struct span *span)
{
    const struct module *module = NULL;
    for (span = span->module; span && !module; span = span->module)
        module = profile_module(profile, span->name);
    return module;
}

bool deferral_learn(struct deferral *deferral, const struct profile *trial)
{
    const struct profile *profile = &deferral->analysis->profile;
    struct node *const *first_node_of = deferral->analysis->graph.first_node_of;
    size_t count, before = deferral->arc_count;
    const struct span **loads = profile_spans(trial, CATEGORY_MODULE, &count);
    for (size_t i = 0; i < count; i++) {
        const struct module *loaded = profile_module(profile, loads[i]->name);
        if (!deferral_unloads(deferral, loaded))
            continue;
        const struct module *running = module_running_at(profile, loads[i]);
        const struct node *from = running ? first_node_of[running->index] : NULL;
        while (from && deferral->gone[from->index])
            from = from->next_of_module;
        uint32_t to = first_node_of[loaded->index]->index;
        add_arc(deferral, arc_between(from ? from->index : 0, to, deferral_label(deferral, to)),
                NULL);
        deferral->digraph.arcs = deferral->arcs; /* which may have moved */
        deferral_restore(deferral, to);
    }
    free((void *)loads);
    deferral_index(deferral);
    return deferral->arc_count > before;
}

void deferral_free(struct deferral *deferral)
{
    digraph_free(&deferral->digraph);
    lookup_free(&deferral->copies);
    strings_free(&deferral->texts);
    free(deferral->names);
    free(deferral->arcs);
    free((void *)deferral->reads);
    arena_free(&deferral->arena);
}

struct deferral *deferral_of(const struct analysis *analysis)
{
    struct analysis *keeper = (struct analysis *)analysis;
    if (!keeper->deferral) {
        keeper->deferral = arena_bytes(&keeper->profile.arena, sizeof *keeper->deferral);
        keeper->free_deferral = deferral_free;
        deferral_build(keeper->deferral, analysis, FOR_VERDICTS);
    }
    return analysis->deferral;
}
