#include "analysis/compare/diff.h"

#include <stdlib.h>
#include <string.h>

/* Among hundreds of modules, a few exceed their noise by chance. So a change is shown only if it is
 * also at least 1 ms and 1% of the total. */
enum {
    LEAST_NOTABLE_NS = 1000000,
    PARTS_OF_TOTAL = 100
};

const char *const trend_names[] = {"same", "slower", "faster", "added", "removed"};

static struct machine_load load_of(const struct run_set *run_set)
{
    const struct profile *profile = &run_set->typical->profile;
    return (struct machine_load){profile->total_ns, 1000 * profile->cpu_us, profile->queued_ns};
}

struct change change_of(const struct diff *diff, const char *name, struct spread old,
                        struct spread new)
{
    if (new.median_ns > old.median_ns)
        spread_allow_for_load(&new, load_of(diff->new), load_of(diff->old));
    else
        spread_allow_for_load(&old, load_of(diff->old), load_of(diff->new));
    return (struct change){name,
                           old,
                           new,
                           new.median_ns - old.median_ns,
                           spread_verdict(old, new),
                           TREND_SAME,
                           .noise_ns = old.noise_ns + new.noise_ns,
                           .share = old.median_ns ? (double)(new.median_ns - old.median_ns) /
                                                        (double)old.median_ns
                                                  : 0};
}

static bool stands_out(const struct change *change, const struct change *total)
{
    int64_t size = llabs(change->change_ns);
    return change->verdict != SHIFT_NOISE && size >= LEAST_NOTABLE_NS &&
           size >= total->old.median_ns / PARTS_OF_TOTAL;
}

bool change_is_notable(const struct diff *diff, const struct change *change)
{
    return diff->comparable && diff->alike && stands_out(change, &diff->total);
}

static bool change_is_notable_in(const struct diff *diff, const struct role_change *role,
                                 const struct change *change)
{
    return diff->comparable && stands_out(change, &role->total);
}

/* Whether the module or one of its packages failed to load. An -X importtime log lists such an
 * import as if it had loaded, which must not read as a difference. */
static bool failed_in(const struct run_set *run_set, const char *name)
{
    for (const char *end = name;; end++) {
        end = strchrnul(end, '.');
        const char *known = strings_find(&run_set->strings, name, (size_t)(end - name));
        const struct measured *module =
            known ? run_set_find(run_set, &run_set->modules, known) : NULL;
        if (module && module->span && !measured_is_present(module))
            return true;
        if (!*end)
            return false;
    }
}

static struct one_sided only_in(struct diff *diff, const struct run_set *run_set,
                                const struct run_set *other, enum trend trend)
{
    struct arena *arena = &diff->arena;
    struct one_sided side = {0};
    for (size_t i = 0; i < run_set->modules.count; i++) {
        const struct measured *module = run_set->modules.items[i];
        if (module->loaded_runs &&
            !measured_is_present(run_set_find(other, &other->modules, module->name)) &&
            !(analysis_is_log(run_set->typical) && failed_in(other, module->name))) {
            ARENA_APPEND(arena, side.modules, side.count, module);
            side.self_ns += module->self.median_ns;
        }
    }
    side.changes = arena_array(arena, side.count, sizeof *side.changes);
    for (size_t i = 0; i < side.count; i++) {
        struct spread self = side.modules[i]->self, none = {0};
        side.changes[i] = trend == TREND_ADDED ? change_of(diff, side.modules[i]->name, none, self)
                                               : change_of(diff, side.modules[i]->name, self, none);
        side.changes[i].trend = trend;
    }
    side.causes = causes_by_import(arena, run_set, side.modules, side.count);
    return side;
}

int changes_by_size(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return llabs(a->change_ns) != llabs(b->change_ns)
               ? ORDER(llabs(b->change_ns), llabs(a->change_ns))
               : strcmp(a->name, b->name);
}

static enum trend direction_of(const struct change *change)
{
    return change->verdict == SHIFT_SLOWER   ? TREND_SLOWER
           : change->verdict == SHIFT_FASTER ? TREND_FASTER
                                             : TREND_SAME;
}

static bool has_package(const struct run_set *run_set, const char *name)
{
    return measured_is_present(run_set_find(run_set, &run_set->packages, name)) ||
           measured_is_present(run_set_find(run_set, &run_set->modules, name));
}

/* One of `old` and `new` may be NULL. */
static void add_package(struct diff *diff, const struct measured *old, const struct measured *new)
{
    if (!(old && old->loaded_runs) && !(new &&new->loaded_runs))
        return;
    struct change change =
        change_of(diff, (new ? new : old)->name, old ? old->self : spread_exact(0),
                  new ? new->self : spread_exact(0));
    change.trend = !has_package(diff->old, change.name)   ? TREND_ADDED
                   : !has_package(diff->new, change.name) ? TREND_REMOVED
                   : change_is_notable(diff, &change)     ? direction_of(&change)
                                                          : TREND_SAME;
    ARENA_APPEND(&diff->arena, diff->packages.items, diff->packages.count, change);
}

static void compare_packages(struct diff *diff)
{
    const struct measured_list *old = &diff->old->packages, *new = &diff->new->packages;
    for (size_t i = 0; i < new->count; i++)
        add_package(diff, run_set_find(diff->old, old, new->items[i]->name), new->items[i]);
    for (size_t i = 0; i < old->count; i++)
        if (!run_set_find(diff->new, new, old->items[i]->name))
            add_package(diff, old->items[i], NULL);
    SORT(diff->packages.items, diff->packages.count, changes_by_size);
}

/* A package can change notably through many small changes. Its modules that moved the same way are
 * then marked too, so that the change can be found. */
static bool follows_its_package(const struct diff *diff, const struct change *module)
{
    if (module->verdict == SHIFT_NOISE || llabs(module->change_ns) <= module->old.median_ns / 10)
        return false;
    size_t length = strcspn(module->name, ".");
    for (size_t i = 0; i < diff->packages.count; i++) {
        const struct change *package = &diff->packages.items[i];
        if (strncmp(package->name, module->name, length) == 0 && !package->name[length])
            return change_is_notable(diff, package) &&
                   (package->change_ns > 0) == (module->change_ns > 0);
    }
    return false;
}

static void compare_modules(struct diff *diff)
{
    for (size_t i = 0; i < diff->new->modules.count; i++) {
        const struct measured *new = diff->new->modules.items[i];
        const struct measured *old = run_set_find(diff->old, &diff->old->modules, new->name);
        if (!new->loaded_runs || !old || !old->loaded_runs)
            continue;
        struct change change = change_of(diff, new->name, old->self, new->self);
        if (change_is_notable(diff, &change) || follows_its_package(diff, &change))
            change.trend = direction_of(&change);
        ARENA_APPEND(&diff->arena, diff->modules.items, diff->modules.count, change);
    }
    SORT(diff->modules.items, diff->modules.count, changes_by_size);
}

static const struct role_module *module_in(const struct run_set *run_set, enum process_role role,
                                           const char *name)
{
    name = strings_find(&run_set->strings, name, strlen(name));
    return lookup_get(&run_set->roles[role].by_name, lookup_key_of(name));
}

static struct change change_per_process(const struct diff *diff, const char *name,
                                        const struct samples *old, const struct samples *new)
{
    struct change change = change_of(diff, name, old ? spread_of_samples(*old) : spread_exact(0),
                                     new ? spread_of_samples(*new) : spread_exact(0));
    change.verdict = diff->comparable ? change.verdict : SHIFT_UNKNOWN;
    change.trend = !old ? TREND_ADDED : !new ? TREND_REMOVED : TREND_SAME;
    return change;
}

static void compare_role_modules(struct diff *diff, enum process_role role,
                                 struct role_change *into)
{
    struct changes *changes = &into->modules;
    const struct role_set *old = &diff->old->roles[role], *new = &diff->new->roles[role];
    for (size_t i = 0; i < new->module_count; i++) {
        const struct role_module *after = new->modules[i];
        const struct role_module *before = module_in(diff->old, role, after->name);
        struct change change =
            change_per_process(diff, after->name, before ? &before->self : NULL, &after->self);
        if (before && change_is_notable_in(diff, into, &change))
            change.trend = direction_of(&change);
        ARENA_APPEND(&diff->arena, changes->items, changes->count, change);
    }
    for (size_t i = 0; i < old->module_count; i++)
        if (!module_in(diff->new, role, old->modules[i]->name))
            ARENA_APPEND(
                &diff->arena, changes->items, changes->count,
                change_per_process(diff, old->modules[i]->name, &old->modules[i]->self, NULL));
    SORT(changes->items, changes->count, changes_by_size);
}

static struct per_process figures_of(const struct run_set *run_set, enum process_role role)
{
    struct per_process figures = per_process_of(run_set->roles[role].totals);
    figures.count = (figures.count + run_set->run_count - 1) / run_set->run_count;
    return figures;
}

static void compare_roles(struct diff *diff)
{
    diff->alike = true;
    for (enum process_role role = 0; role < PROCESS_ROLE_COUNT; role++) {
        struct role_change change = {diff->new->typical->fleet.roles[role].name,
                                     figures_of(diff->old, role),
                                     .new = figures_of(diff->new, role)};
        if (!change.old.count && !change.new.count)
            continue;
        change.total = change_per_process(diff, change.name,
                                          change.old.count ? &diff->old->roles[role].totals : NULL,
                                          change.new.count ? &diff->new->roles[role].totals : NULL);
        compare_role_modules(diff, role, &change);
        /* One more child is more work, so the sums can be compared. More workers only repeat it. */
        diff->alike &= role == PROCESS_CHILD || change.old.count == change.new.count;
        diff->many_processes |= diff->role_count || change.old.count > 1 || change.new.count > 1;
        diff->roles[diff->role_count++] = change;
    }
}

static void note_setting(struct diff *diff, enum key key, const char *what)
{
    const char *old = arg_text(diff->old->typical->profile.processes[0]->header, key);
    const char *new = arg_text(diff->new->typical->profile.processes[0]->header, key);
    if (old && new &&strcmp(old, new) != 0)
        notes_add(&diff->notes,
                  "The %s differs (%s, then %s), which alone changes modules and times.", what, old,
                  new);
}

/* Compiling takes many times as long as loading bytecode, so a cold cache swamps any change. */
static bool mostly_compiled(const struct run_set *run_set)
{
    return run_set->typical->evidence.conditions.cold_bytecode;
}

static void add_notes(struct diff *diff)
{
    const struct run_set *old = diff->old, *new = diff->new;
    note_setting(diff, KEY_PYTHON, "version of Python");
    note_setting(diff, KEY_RECORDER, "recorder");
    if (mostly_compiled(old) != mostly_compiled(new))
        notes_add(&diff->notes,
                  "%s spent over a quarter of its time compiling, and the other did not.",
                  mostly_compiled(old) ? old->path : new->path);
    for (size_t i = 0; i < old->notes.count; i++)
        if (notes_has(&new->notes, old->notes.items[i]))
            notes_add(&diff->notes, "%s", old->notes.items[i]);
        else
            notes_add(&diff->notes, "%s: %s", old->path, old->notes.items[i]);
    for (size_t i = 0; i < new->notes.count; i++)
        if (!notes_has(&old->notes, new->notes.items[i]))
            notes_add(&diff->notes, "%s: %s", new->path, new->notes.items[i]);
}

static void withdraw_verdicts(struct diff *diff)
{
    diff->total.verdict = SHIFT_UNKNOWN;
    const struct changes lists[] = {diff->modules,
                                    diff->packages,
                                    {diff->added.changes, diff->added.count},
                                    {diff->removed.changes, diff->removed.count}};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i].count; j++) {
            lists[i].items[j].verdict = SHIFT_UNKNOWN;
            if (!diff->comparable && lists[i].items[j].trend == TREND_REMOVED)
                lists[i].items[j].trend = TREND_SAME;
        }
}

static void mark_notable(struct diff *diff)
{
    struct changes *lists[] = {&diff->packages, &diff->modules, &diff->callees};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            lists[i]->items[j].notable = change_is_notable(diff, &lists[i]->items[j]);
    for (size_t i = 0; i < diff->line_count; i++)
        diff->lines[i].change.notable = change_is_notable(diff, &diff->lines[i].change);
    for (struct role_change *role = diff->roles; role < diff->roles + diff->role_count; role++)
        for (size_t i = 0; i < role->modules.count; i++)
            role->modules.items[i].notable =
                change_is_notable_in(diff, role, &role->modules.items[i]);
}

void diff_build(struct diff *diff, const struct run_set *old, const struct run_set *new)
{
    *diff = (struct diff){.old = old, .new = new};
    diff->total = change_of(diff, "total", old->total, new->total);
    alerts_merge_named(&diff->alerts, &old->alerts, old->path);
    alerts_merge_named(&diff->alerts, &new->alerts, new->path);
    diff->comparable = !alerts_gap(&old->alerts) && !alerts_gap(&new->alerts) &&
                       alerts_agree(&old->alerts, &new->alerts);
    diff->added = only_in(diff, new, old, TREND_ADDED);
    diff->removed = only_in(diff, old, new, TREND_REMOVED);
    compare_roles(diff);
    compare_packages(diff);
    compare_modules(diff);
    if (!diff->comparable || !diff->alike)
        withdraw_verdicts(diff);
    diff_bodies(diff);
    mark_notable(diff);
    add_notes(diff);
}

void diff_free(struct diff *diff)
{
    alerts_free(&diff->alerts);
    notes_free(&diff->notes);
    arena_free(&diff->arena);
}
