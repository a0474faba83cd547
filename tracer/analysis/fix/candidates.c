#include "analysis/fix/candidates.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/uses/index.h"

static uint32_t vertex_of(const struct module *module)
{
    return module ? (uint32_t)module->index + 1 : 0;
}

const struct module *vertex_module(const struct candidates *candidates, uint32_t vertex)
{
    const struct profile *profile = &candidates->analysis->profile;
    return vertex && vertex <= profile->module_count ? profile->modules[vertex - 1] : NULL;
}

/* Of the module that was running at a span, which may be from another run. */
static uint32_t running_vertex(const struct candidates *candidates, const struct span *span)
{
    const struct module *module = NULL;
    for (span = span->module; span && !module; span = span->module)
        module = profile_module(&candidates->analysis->profile, span->name);
    return vertex_of(module);
}

static void add_need(struct candidates *candidates, uint32_t from, uint32_t to, uint32_t label)
{
    APPEND(candidates->needs, candidates->need_count,
           (struct arc){.from = from, .to = to, .labels = {label, NO_INDEX}});
}

static bool is_editable(const struct statement *statement)
{
    const struct args *args = statement->span->args;
    return statement->owner == OWNER_USER && statement_is_editable(statement) &&
           arg_is(args, KEY_VIA, via_names[VIA_STATEMENT]) && !arg_text(args, KEY_FUNCTION);
}

static void add_statement(struct candidates *candidates, const struct statement *statement)
{
    const struct string_list *names = arg_list(statement->span->args, KEY_FROMLIST);
    for (size_t i = 0; i < MAX(names->count, 1); i++) {
        const char *imported = names->count ? names->items[i] : NULL;
        struct candidate candidate = {
            .statement = statement,
            .imported = imported,
            .name = imported ? imported : name_head(&candidates->arena, statement->target),
            .vertex = (uint32_t)candidates->vertex_count++,
            .holder = running_vertex(candidates, statement->span),
            .places = 1};
        ARENA_APPEND(&candidates->arena, candidates->items, candidates->count, candidate);
    }
}

/* A package's __getattr__ imports on behalf of the statement that asked it for a name. */
static const struct statement *cause_of(const struct profile *profile, const struct edge *edge)
{
    const struct statement *cause = edge->statement;
    for (const struct span *outer = edge->span->parent; outer && outer != edge->span->module;
         outer = outer->parent)
        if (outer->category == CATEGORY_IMPORT)
            cause = profile_statement_of(profile, outer);
    return cause;
}

static void add_edge(struct candidates *candidates, const struct edge *edge)
{
    uint32_t to = vertex_of(edge->to->module);
    if (!edge->span || edge->span->category != CATEGORY_IMPORT) {
        add_need(candidates, vertex_of(edge->from->module), to, NO_INDEX);
        return;
    }
    uint32_t from = running_vertex(candidates, edge->span);
    const struct statement *cause = cause_of(&candidates->analysis->profile, edge);
    struct candidate *first = cause ? candidates->first_of[cause->index] : NULL;
    if (!first || first->holder != from) {
        add_need(candidates, from, to, NO_INDEX);
        return;
    }
    const char *rest = text_after(edge->to->module->name, cause->target);
    const char *submodule = rest && *rest == '.' ? rest + 1 : "";
    bool is_listed = string_list_has(arg_list(cause->span->args, KEY_FROMLIST), submodule);
    const struct candidate *end = candidates->items + candidates->count;
    for (const struct candidate *b = first; b < end && b->statement == cause; b++)
        if (!is_listed || strcmp(b->imported, submodule) == 0)
            add_need(candidates, b->vertex, to, NO_INDEX);
}

static struct candidate *candidate_of(const struct candidates *candidates,
                                      const struct binding *binding)
{
    struct candidate *first = binding ? candidates->first_of[binding->statement->index] : NULL;
    if (!first)
        return NULL;
    const struct uses *uses = uses_of(candidates->analysis);
    size_t index = (size_t)(binding - uses->of_statement[binding->statement->index].bindings);
    return index < MAX(arg_list(first->statement->span->args, KEY_FROMLIST)->count, 1)
               ? first + index
               : NULL;
}

static void add_use(struct candidates *candidates, const struct use *use)
{
    struct candidate *used = candidate_of(candidates, use->binding);
    const struct candidate *fed = candidate_of(candidates, use->feeds);
    /* Its own module may have used it in an annotation, which an edit quotes. A trial will tell. */
    if (!used || (!fed && vertex_of(use->during) == used->holder))
        return;
    /* A use outside any import, as at exit, happens only if the name's module has loaded. */
    uint32_t user = use->during ? vertex_of(use->during) : used->holder;
    add_need(candidates, fed ? fed->vertex : user, used->vertex, used->vertex);
    const struct arg place[] = {{KEY_LINE, ARG_NUMBER, .number = (double)use->line},
                                {KEY_FILE, ARG_TEXT, .text = use->file}};
    if (!used->use)
        used->use =
            args_pack(&candidates->arena, &candidates->layouts,
                      &candidates->analysis->profile.trace->strings, place, use->file ? 2 : 1);
}

void candidates_build(struct candidates *candidates, const struct analysis *analysis)
{
    const struct profile *profile = &analysis->profile;
    *candidates =
        (struct candidates){.analysis = analysis, .vertex_count = profile->module_count + 1};
    struct arena *arena = &candidates->arena;
    for (size_t i = 0; i < profile->statement_count; i++)
        if (is_editable(profile->statements[i]))
            add_statement(candidates, profile->statements[i]);
    candidates->first_of =
        arena_array(arena, profile->statement_count, sizeof *candidates->first_of);
    for (size_t i = candidates->count; i-- > 0;)
        candidates->first_of[candidates->items[i].statement->index] = &candidates->items[i];
    for (size_t i = 0; i < analysis->graph.edge_count; i++) {
        struct edge edge = graph_edge(&analysis->graph, i);
        add_edge(candidates, &edge);
    }
    const struct uses *uses = uses_of(analysis);
    for (size_t i = 0; i < uses->count; i++)
        add_use(candidates, uses->all[i]);

    candidates->gone = arena_array(arena, candidates->vertex_count, sizeof *candidates->gone);
    candidates->time_ns = arena_array(arena, candidates->vertex_count, sizeof *candidates->time_ns);
    for (size_t i = 0; i < profile->module_count; i++)
        candidates->time_ns[i + 1] = profile->modules[i]->self_ns;
}

void candidates_free(struct candidates *candidates)
{
    digraph_free(&candidates->digraph);
    free(candidates->needs);
    free(candidates->arcs);
    arg_layouts_free(&candidates->layouts);
    arena_free(&candidates->arena);
}

void candidates_add_times(struct candidates *candidates, const struct profile *other)
{
    for (size_t i = 0; i < other->module_count; i++) {
        const struct module *module = other->modules[i];
        uint32_t vertex = vertex_of(profile_module(&candidates->analysis->profile, module->name));
        if (vertex && module_is_loaded(module))
            candidates->time_ns[vertex] = MIN(candidates->time_ns[vertex], module->self_ns);
    }
}

bool candidates_leave(struct candidates *candidates, const struct statement *statement,
                      const char *why)
{
    bool changed = false;
    const struct candidate *end = candidates->items + candidates->count;
    for (struct candidate *b = candidates->first_of[statement->index];
         b && b < end && b->statement == statement; b++) {
        changed |= !b->left;
        b->left = b->left ? b->left : why;
    }
    return changed;
}

bool candidates_keep_loaded(struct candidates *candidates, const struct module *module,
                            const char *why)
{
    bool changed = false;
    for (const struct span *span = module->span; span; span = span->parent) {
        const struct statement *statement =
            span->category == CATEGORY_IMPORT
                ? profile_statement_of(&candidates->analysis->profile, span)
                : NULL;
        changed |= statement && candidates_leave(candidates, statement, why);
    }
    return changed;
}

static void add_arc(struct candidates *candidates, uint32_t from, uint32_t to, uint32_t label)
{
    APPEND(candidates->arcs, candidates->arc_count,
           (struct arc){.from = from, .to = to, .labels = {label, NO_INDEX}});
}

/* From each `from pkg import name`, to the import with which pkg binds that name. */
static void add_re_exports(struct candidates *candidates)
{
    struct lookup by_name = {0};
    struct strings names = {0};
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *b = &candidates->items[i];
        const char *name = strings_intern(&names, b->name, strlen(b->name));
        lookup_put(&by_name, (struct lookup_key){b->holder, (uintptr_t)name, 0}, b);
    }
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *b = &candidates->items[i];
        uint32_t target =
            vertex_of(profile_module(&candidates->analysis->profile, b->statement->target));
        const char *name =
            b->imported ? strings_find(&names, b->imported, strlen(b->imported)) : NULL;
        const struct candidate *inner =
            lookup_get(&by_name, (struct lookup_key){target, (uintptr_t)name, 0});
        if (target && inner && inner != b)
            add_arc(candidates, b->vertex, inner->vertex, NO_INDEX);
    }
    lookup_free(&by_name);
    strings_free(&names);
}

void candidates_settle(struct candidates *candidates)
{
    candidates->arc_count = 0;
    for (size_t i = 0; i < candidates->count; i++)
        if (!candidates->items[i].chosen)
            add_arc(candidates, candidates->items[i].holder, candidates->items[i].vertex,
                    candidates->items[i].vertex);
    for (size_t i = 0; i < candidates->need_count; i++)
        APPEND(candidates->arcs, candidates->arc_count, candidates->needs[i]);
    add_re_exports(candidates);
    digraph_free(&candidates->digraph);
    digraph_build(&candidates->digraph, candidates->vertex_count, candidates->vertex_count,
                  candidates->arcs, candidates->arc_count);
    for (uint32_t v = 1; v < candidates->vertex_count; v++) {
        const struct module *module = vertex_module(candidates, v);
        candidates->gone[v] =
            candidates->digraph.tree_arc[v] == NO_INDEX && (!module || module_ran(module));
    }
}

bool candidates_learn(struct candidates *candidates, const struct profile *trial)
{
    size_t count, before = candidates->need_count;
    const struct span **loads = profile_spans(trial, CATEGORY_MODULE, &count);
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = vertex_of(profile_module(&candidates->analysis->profile, loads[i]->name));
        if (candidates->gone[vertex]) {
            add_need(candidates, running_vertex(candidates, loads[i]), vertex, vertex);
            candidates_settle(candidates);
        }
    }
    free((void *)loads);
    return candidates->need_count > before;
}

struct cost candidates_cost(const struct candidates *candidates, struct indexes vertices)
{
    struct cost cost = {0};
    for (size_t i = 0; i < vertices.count; i++) {
        const struct module *module = vertex_module(candidates, vertices.items[i]);
        cost.time_ns += candidates->time_ns[vertices.items[i]];
        cost.modules += module && module_is_loaded(module);
    }
    return cost;
}

const char **candidate_unloads(struct candidates *candidates, const struct candidate *candidate,
                               size_t *count)
{
    bool *seen = memory_array(candidates->vertex_count, sizeof *seen);
    uint32_t *queue = memory_array(candidates->vertex_count + 1, sizeof *queue);
    const char **names = NULL;
    size_t length = 0;
    *count = 0;
    queue[length++] = candidate->vertex;
    for (size_t i = 0; i < length; i++) {
        const struct module *module = vertex_module(candidates, queue[i]);
        if (module && module_is_loaded(module))
            ARENA_APPEND(&candidates->arena, names, *count, module->name);
        struct indexes leaving = arcs_in_group(&candidates->digraph.leaving, queue[i]);
        for (size_t j = 0; j < leaving.count; j++) {
            uint32_t to = candidates->arcs[leaving.items[j]].to;
            if (candidates->gone[to] && !seen[to])
                queue[length++] = to;
            seen[to] = true;
        }
    }
    free(seen);
    free(queue);
    return names;
}
