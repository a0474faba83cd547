#include "analysis/compare/roles.h"

#include <string.h>

static void add_all(struct arena *arena, struct samples *to, struct samples from)
{
    for (size_t i = 0; i < from.count; i++)
        samples_add(arena, to, from.times_ns[i]);
}

static struct role_module *module_for(struct role_set *set, const char *name, struct arena *arena)
{
    struct role_module *module = lookup_get(&set->by_name, lookup_key_of(name));
    if (!module) {
        module = arena_array(arena, 1, sizeof *module);
        module->name = name;
        lookup_put(&set->by_name, lookup_key_of(name), module);
        ARENA_APPEND(arena, set->modules, set->module_count, module);
    }
    return module;
}

void role_sets_add(struct role_set *sets, const struct analysis *analysis, struct strings *strings,
                   struct arena *arena)
{
    const struct profile *profile = &analysis->profile;
    for (enum process_role i = 0; i < PROCESS_ROLE_COUNT; i++) {
        const struct role *role = &analysis->fleet.roles[i];
        add_all(arena, &sets[i].totals, role->totals);
        for (size_t j = 0; role->modules && j < profile->module_count; j++) {
            const char *name = profile->modules[j]->name;
            if (role->modules[j].count)
                add_all(
                    arena,
                    &module_for(&sets[i], strings_intern(strings, name, strlen(name)), arena)->self,
                    role->modules[j]);
        }
    }
}

struct spread spread_of_samples(struct samples samples)
{
    return samples.count ? spread_of(samples.times_ns, samples.count) : (struct spread){0};
}
