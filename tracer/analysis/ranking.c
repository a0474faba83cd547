#include "analysis/ranking.h"

#include <stdlib.h>
#include <string.h>

const char *const measure_names[MEASURE_COUNT] = {"self", "total",  "retained",
                                                  "cpu",  "memory", "hits"};

struct measures module_measures(const struct module *module)
{
    return (struct measures){{module->self_ns, module->total_ns, module->retained.time_ns,
                              module->cpu_us, module->memory_kb, module->hits}};
}

struct measures package_measures(const struct package *package)
{
    return (struct measures){{package->self.time_ns, package->total_ns, package->retained.time_ns,
                              package->cpu_us, package->self.memory_kb, package->hits}};
}

/* A module or package. With its figure at hand, a comparison need not visit it. */
struct ranked {
    int64_t figure;
    const char *name;
    const void *item;
};

static int by_figure(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->figure != b->figure ? ORDER(b->figure, a->figure) : strcmp(a->name, b->name);
}

void sort_modules(const struct module **modules, size_t count, enum measure measure)
{
    struct ranked *rows = memory_array(count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] =
            (struct ranked){module_measures(modules[i]).of[measure], modules[i]->name, modules[i]};
    SORT(rows, count, by_figure);
    for (size_t i = 0; i < count; i++)
        modules[i] = rows[i].item;
    free(rows);
}

void sort_packages(const struct package **packages, size_t count, enum measure measure)
{
    struct ranked *rows = memory_array(count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = (struct ranked){package_measures(packages[i]).of[measure], packages[i]->name,
                                  packages[i]};
    SORT(rows, count, by_figure);
    for (size_t i = 0; i < count; i++)
        packages[i] = rows[i].item;
    free(rows);
}

const struct module **rank_modules(struct arena *arena, const struct profile *profile,
                                   enum measure measure, size_t *count)
{
    const struct module **ranked = arena_array(arena, profile->module_count, sizeof *ranked);
    *count = 0;
    for (size_t i = 0; i < profile->module_count; i++)
        if (module_ran(profile->modules[i]))
            ranked[(*count)++] = profile->modules[i];
    sort_modules(ranked, *count, measure);
    return ranked;
}

const struct package **rank_packages(struct arena *arena, const struct profile *profile,
                                     enum measure measure, size_t *count)
{
    const struct package **ranked = arena_array(arena, profile->package_count, sizeof *ranked);
    *count = 0;
    for (size_t i = 0; i < profile->package_count; i++) {
        const struct module *module = profile->packages[i]->first_module;
        while (module && !module_ran(module))
            module = module->next_in_package;
        if (module)
            ranked[(*count)++] = profile->packages[i];
    }
    sort_packages(ranked, *count, measure);
    return ranked;
}
