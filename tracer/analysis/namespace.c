#include "analysis/namespace.h"

#include <string.h>

struct part {
    struct package package;
    uint32_t *nodes;
    size_t node_count;
};

static bool is_namespace(const struct module *module)
{
    return module && module->span && arg_is(module->span->args, KEY_KIND, KIND_NAMESPACE);
}

/* Whether this is a namespace package. One in the style of pkgutil has an __init__.py that extends
 * its path, so the only sign is that its modules have different owners. */
static bool has_parts(const struct profile *profile, const struct package *package)
{
    const struct module *top = profile_module(profile, package->name);
    for (const struct module *module = package->first_module; top && module;
         module = module->next_in_package)
        if (module_ran(module) && module->owner != top->owner)
            return true;
    return is_namespace(top);
}

/* The outermost package or module, below the top level, that holds `module` or is it, and is not a
 * namespace. NULL if there is none. */
static const struct module *first_ordinary_ancestor(const struct profile *profile,
                                                    const struct module *module)
{
    const char *name = module->name;
    for (const char *end = strchrnul(name, '.'); *end;) {
        end = strchrnul(end + 1, '.');
        const char *prefix = strings_find(&profile->trace->strings, name, (size_t)(end - name));
        const struct module *head = prefix ? profile_module(profile, prefix) : NULL;
        if (head && !is_namespace(head))
            return head;
    }
    return NULL;
}

static void add_module(struct arena *arena, const struct graph *graph, struct part *part,
                       const struct module *module)
{
    part->package.self.time_ns += module->self_ns;
    part->package.self.memory_kb += module->memory_kb;
    part->package.self.modules += module_is_loaded(module);
    part->package.cpu_us += module->cpu_us;
    part->package.hits += module->hits;
    for (const struct node *node = graph->first_node_of[module->index]; node;
         node = node->next_of_module)
        ARENA_APPEND(arena, part->nodes, part->node_count, node->index);
}

static void add_totals(const struct profile *profile, const struct lookup *by_name)
{
    size_t count;
    const struct span **spans = profile_counted_spans(profile, CATEGORY_MODULE, &count);
    for (size_t i = 0; i < count; i++) {
        struct part *part = lookup_get(by_name, lookup_key_of(spans[i]->name));
        const struct span *outer = part ? spans[i]->module : NULL;
        while (outer && lookup_get(by_name, lookup_key_of(outer->name)) != part)
            outer = outer->module;
        if (part && !outer)
            part->package.total_ns += span_duration(spans[i]);
    }
    free(spans);
}

const struct package **namespace_parts(struct arena *arena, const struct analysis *analysis,
                                       const struct package *package, enum measure order,
                                       size_t *count)
{
    const struct profile *profile = &analysis->profile;
    const struct graph *graph = &analysis->graph;
    struct package **parts = NULL;
    *count = 0;
    if (!has_parts(profile, package))
        return NULL;
    struct lookup by_name = {0};
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        const struct module *head =
            module->package == package ? first_ordinary_ancestor(profile, module) : NULL;
        if (!head || !module_ran(module))
            continue;
        struct part *part = lookup_get(&by_name, lookup_key_of(head->name));
        if (!part) {
            part = arena_bytes(arena, sizeof *part);
            *part = (struct part){.package = {.name = head->name, .owner = head->owner}};
            lookup_put(&by_name, lookup_key_of(head->name), part);
            ARENA_APPEND(arena, parts, *count, &part->package);
        }
        lookup_put(&by_name, lookup_key_of(module->name), part);
        add_module(arena, graph, part, module);
    }
    add_totals(profile, &by_name);
    for (size_t i = 0; i < *count; i++) {
        const struct part *part = lookup_get(&by_name, lookup_key_of(parts[i]->name));
        parts[i]->retained = graph_cost(
            graph, digraph_lost(&graph->digraph, (struct indexes){part->nodes, part->node_count},
                                (struct indexes){0}));
    }
    lookup_free(&by_name);
    if (parts)
        sort_packages((const struct package **)parts, *count, order);
    return (const struct package **)parts;
}
