#include "analysis/compare/run_set.h"

#include <string.h>

/* Finds or adds it. `items` was allocated at its full size, so pointers into it stay valid. */
static struct cause *cause_for(struct causes *causes, struct lookup *known, const void *identity)
{
    struct cause *cause = lookup_get(known, lookup_key_of(identity));
    if (!cause) {
        cause = &causes->items[causes->count++];
        lookup_put(known, lookup_key_of(identity), cause);
    }
    return cause;
}

static void add_module(struct arena *arena, struct cause *cause, const struct measured *module)
{
    ARENA_APPEND(arena, cause->modules, cause->count, module);
    cause->self_ns += module->self.median_ns;
}

static int by_size(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count)
                                : strcmp(a->modules[0]->name, b->modules[0]->name);
}

static int by_cost(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    return a->self_ns == b->self_ns ? by_size(left, right) : a->self_ns > b->self_ns ? -1 : 1;
}

/* The import that loaded the module: `import a.b` gives the same span for `a` and `a.b`. NULL for a
 * module that loaded before tracing began. */
static const struct span *import_of(const struct span *module)
{
    const struct span *import = module ? link_ending_at(module).import : NULL;
    return import ? import : module;
}

struct causes causes_by_import(struct arena *arena, const struct run_set *run_set,
                               const struct measured *const *modules, size_t count)
{
    struct causes causes = {.items = arena_array(arena, count, sizeof *causes.items)};
    struct lookup by_import = {0}, by_module = {0};
    for (size_t i = 0; i < count; i++) {
        const struct span *span = modules[i]->span;
        const struct measured *outer =
            span && span->module ? run_set_find(run_set, &run_set->modules, span->module->name)
                                 : NULL;
        struct cause *cause = lookup_get(&by_module, lookup_key_of(outer));
        if (!cause)
            cause = cause_for(&causes, &by_import, import_of(span));
        lookup_put(&by_module, lookup_key_of(modules[i]), cause);
        add_module(arena, cause, modules[i]);
    }
    lookup_free(&by_import);
    lookup_free(&by_module);
    SORT(causes.items, causes.count, by_cost);
    return causes;
}

struct causes causes_by_package(struct arena *arena, const struct run_set *run_set, bool by_time)
{
    struct causes causes = {.items =
                                arena_array(arena, run_set->packages.count, sizeof *causes.items)};
    struct lookup by_package = {0};
    for (size_t i = 0; i < run_set->modules.count; i++) {
        const struct measured *module = run_set->modules.items[i];
        const char *package =
            strings_find(&run_set->strings, module->name, strcspn(module->name, "."));
        if (module->loaded_runs)
            add_module(arena, cause_for(&causes, &by_package, package), module);
    }
    lookup_free(&by_package);
    SORT(causes.items, causes.count, by_time ? by_cost : by_size);
    return causes;
}
