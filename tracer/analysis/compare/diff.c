#include "analysis/compare/diff.h"

#include <stdlib.h>
#include <string.h>

/* Among hundreds of modules, a few small changes always pass for real ones. */
enum {
    LEAST_NOTABLE_NS = 1000000,
    PARTS_OF_TOTAL = 100
};

static struct change change_of(const char *name, struct spread old, struct spread new)
{
    return (struct change){name, old, new, new.median_ns - old.median_ns, spread_verdict(old, new)};
}

bool change_is_notable(const struct diff *diff, const struct change *change)
{
    int64_t size = llabs(change->change_ns);
    return change->verdict != VERDICT_NOISE && size >= LEAST_NOTABLE_NS &&
           size >= diff->total.old.median_ns / PARTS_OF_TOTAL;
}

/* A log lists an import that failed as if it had loaded, and so too one whose package did. */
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

static struct one_sided only_in(const struct run_set *run_set, const struct run_set *other)
{
    struct one_sided side = {0};
    for (size_t i = 0; i < run_set->modules.count; i++) {
        const struct measured *module = run_set->modules.items[i];
        if (module->loaded_runs &&
            !measured_is_present(run_set_find(other, &other->modules, module->name)) &&
            !(analysis_is_log(run_set->typical) && failed_in(other, module->name))) {
            APPEND(side.modules, side.count, module);
            side.self_ns += module->self.median_ns;
        }
    }
    side.causes = causes_by_import(run_set, side.modules, side.count);
    return side;
}

static int by_size(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    if (llabs(a->change_ns) != llabs(b->change_ns))
        return llabs(a->change_ns) > llabs(b->change_ns) ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void sort_changes(struct changes *changes)
{
    if (changes->count)
        qsort(changes->items, changes->count, sizeof *changes->items, by_size);
}

static void compare_modules(struct diff *diff)
{
    for (size_t i = 0; i < diff->new->modules.count; i++) {
        const struct measured *new = diff->new->modules.items[i];
        const struct measured *old = run_set_find(diff->old, &diff->old->modules, new->name);
        if (new->loaded_runs && old && old->loaded_runs)
            APPEND(diff->modules.items, diff->modules.count,
                   change_of(new->name, old->self, new->self));
    }
    sort_changes(&diff->modules);
}

static void compare_packages(struct diff *diff)
{
    struct changes *changes = &diff->packages;
    for (size_t i = 0; i < diff->new->packages.count; i++) {
        const struct measured *new = diff->new->packages.items[i];
        const struct measured *old = run_set_find(diff->old, &diff->old->packages, new->name);
        if (new->loaded_runs || (old && old->loaded_runs))
            APPEND(changes->items, changes->count,
                   change_of(new->name, old ? old->self : spread_exact(0), new->self));
    }
    for (size_t i = 0; i < diff->old->packages.count; i++) {
        const struct measured *old = diff->old->packages.items[i];
        if (old->loaded_runs && !run_set_find(diff->new, &diff->new->packages, old->name))
            APPEND(changes->items, changes->count,
                   change_of(old->name, old->self, spread_exact(0)));
    }
    sort_changes(changes);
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
    const struct profile *profile = &run_set->typical->profile;
    return profile->phase_ns[PHASE_COMPILE] > profile->total_ns / 4;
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

void diff_build(struct diff *diff, const struct run_set *old, const struct run_set *new)
{
    *diff = (struct diff){.old = old,
                          .new = new,
                          .total = change_of("total", old->total, new->total),
                          .added = only_in(new, old),
                          .removed = only_in(old, new)};
    compare_modules(diff);
    compare_packages(diff);
    add_notes(diff);
}

void diff_free(struct diff *diff)
{
    free(diff->added.modules);
    free(diff->removed.modules);
    causes_free(&diff->added.causes);
    causes_free(&diff->removed.causes);
    free(diff->modules.items);
    free(diff->packages.items);
    notes_free(&diff->notes);
}
