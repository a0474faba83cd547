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

static int compare(struct measures a, struct measures b, const enum measure *measure)
{
    return ORDER(b.of[*measure], a.of[*measure]);
}

static int compare_modules(const void *left, const void *right, void *measure)
{
    const struct module *a = *(struct module *const *)left, *b = *(struct module *const *)right;
    int order = compare(module_measures(a), module_measures(b), measure);
    return order ? order : strcmp(a->name, b->name);
}

static int compare_packages(const void *left, const void *right, void *measure)
{
    const struct package *a = *(struct package *const *)left, *b = *(struct package *const *)right;
    int order = compare(package_measures(a), package_measures(b), measure);
    return order ? order : strcmp(a->name, b->name);
}

void sort_modules(const struct module **modules, size_t count, enum measure measure)
{
    qsort_r(modules, count, sizeof *modules, compare_modules, &measure);
}

void sort_packages(const struct package **packages, size_t count, enum measure measure)
{
    qsort_r(packages, count, sizeof *packages, compare_packages, &measure);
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
