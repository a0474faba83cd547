#include "analysis/compare/run_set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"

void run_set_start(struct run_set *run_set, const char *path, size_t run_count)
{
    *run_set =
        (struct run_set){.path = path, .run_count = run_count, .bodies.run_count = run_count};
    run_set->runs = arena_array(&run_set->arena, run_count, sizeof *run_set->runs);
}

const struct measured *run_set_find(const struct run_set *run_set, const struct measured_list *list,
                                    const char *name)
{
    name = strings_find(&run_set->strings, name, strlen(name));
    return lookup_get(&list->by_name, lookup_key_of(name));
}

bool measured_is_present(const struct measured *module)
{
    return module && (module->loaded_runs || module->preloaded);
}

static struct measured *add_measurement(struct run_set *run_set, struct measured_list *list,
                                        const char *name, struct cost self)
{
    name = strings_intern(&run_set->strings, name, strlen(name));
    struct lookup_key key = lookup_key_of(name);
    struct measured *item = lookup_get(&list->by_name, key);
    if (!item) {
        item = arena_array(&run_set->arena, 1, sizeof *item);
        item->name = name;
        item->times_ns = arena_array(&run_set->arena, run_set->run_count, sizeof *item->times_ns);
        lookup_put(&list->by_name, key, item);
        ARENA_APPEND(&run_set->arena, list->items, list->count, item);
    }
    item->times_ns[run_set->added] = self.time_ns;
    item->loaded_runs += self.modules > 0;
    return item;
}

/* Answers show only the typical run, so its evidence must carry the alerts of every run. */
static void choose_typical(struct run_set *run_set)
{
    struct analysis *typical = run_set->runs[run_set->typical_run].analysis;
    run_set->typical = typical;
    if (typical)
        evidence_stand_for(&typical->evidence, &run_set->alerts, run_set->run_count);
}

static bool is_for_compiler(const struct span *span)
{
    for (; span; span = span->parent)
        if (arg_flag(span->args, KEY_FOR_COMPILER) ||
            (span->category == CATEGORY_LOADER && strcmp(span->name, LOADER_COMPILE) == 0))
            return true;
    return false;
}

/* Tells for each module whether only the compiler imported it, as it imports unicodedata for a \N
 * escape. With cached bytecode such a module would not load. */
static bool *find_compiler_only(const struct profile *profile)
{
    bool *own = memory_array(profile->module_count, sizeof *own), any = false;
    for (size_t i = 0; i < profile->module_count; i++)
        any |= own[i] = is_for_compiler(profile->modules[i]->span);
    size_t count = 0;
    const struct span **imports = any ? profile_spans(profile, CATEGORY_IMPORT, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const struct module *module = profile_module_of(profile, imports[i]);
        if (module && own[module->index])
            own[module->index] = is_for_compiler(imports[i]);
    }
    free(imports);
    return own;
}

/* Returns whether the run set now points into the profile's trace. */
static bool add_modules(struct run_set *run_set, const struct profile *profile)
{
    bool needed = false, *compiler_only = find_compiler_only(profile);
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        struct cost self = {.time_ns = module->self_ns, .modules = module_is_loaded(module)};
        struct measured *item = add_measurement(run_set, &run_set->modules, module->name, self);
        item->wanted |= !compiler_only[i];
        item->preloaded |= module->state == MODULE_PRELOADED;
        if (module->state > item->state) {
            item->state = module->state;
            item->span = module->span;
            needed = true;
        }
    }
    free(compiler_only);
    return needed;
}

/* Returns whether the run set now points into the fleet. */
static bool add_late(struct run_set *run_set, const struct fleet *fleet)
{
    size_t before = run_set->late_count;
    struct arena arena = {0};
    for (size_t i = 0; i < fleet->late_count; i++) {
        const struct span *span = fleet->late[i]->span;
        const char *site = arena_printf(&arena, "%s:%lld %s", arg_text_or(span->args, KEY_FILE, ""),
                                        (long long)arg_number(span->args, KEY_LINE), span->name);
        if (!strings_find(&run_set->late_sites, site, strlen(site))) {
            strings_intern(&run_set->late_sites, site, strlen(site));
            ARENA_APPEND(&run_set->arena, run_set->late, run_set->late_count, fleet->late[i]);
        }
    }
    arena_free(&arena);
    run_set->start_up_ends = fleet->start_up_ends && (run_set->start_up_ends || !run_set->added);
    return run_set->late_count > before;
}

static void add_folders(struct run_set *run_set, const struct process *process)
{
    struct arena arena = {0};
    for (size_t i = 0; i < process->path_count; i++) {
        const struct args *args = process->paths[i].args;
        const struct string_list *path = arg_list(args, KEY_PATH);
        for (size_t j = 0; j < path->count; j++) {
            const char *folder = path_from(&arena, arg_text_or(args, KEY_CWD, "."), path->items[j]);
            if (!strings_find(&run_set->folder_names, folder, strlen(folder)))
                ARENA_APPEND(&run_set->arena, run_set->folders, run_set->folder_count,
                             strings_intern(&run_set->folder_names, folder, strlen(folder)));
        }
    }
    arena_free(&arena);
}

static void take_medians(struct run_set *run_set)
{
    size_t count = run_set->run_count;
    struct measured_list *lists[] = {&run_set->modules, &run_set->packages};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            lists[i]->items[j]->self = spread_of(lists[i]->items[j]->times_ns, count);

    int64_t *values = memory_array(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (int64_t)run_set->runs[i].loaded_count;
    run_set->loaded_count = (size_t)spread_of(values, count).median_ns;
    for (size_t i = 0; i < count; i++)
        values[i] = run_set->runs[i].most_late_ns;
    run_set->most_late_ns = spread_of(values, count).median_ns;
    for (size_t i = 0; i < count; i++)
        values[i] = run_set->runs[i].total_ns;
    run_set->total = spread_of(values, count);
    while (run_set->runs[run_set->typical_run].total_ns != values[(count - 1) / 2])
        run_set->typical_run++;
    choose_typical(run_set);
    free(values);
}

static void free_run(struct run *run)
{
    analysis_free(run->analysis);
    trace_free(run->trace);
    run->analysis = NULL;
    run->trace = NULL;
}

void run_set_add(struct run_set *run_set, struct trace *trace)
{
    struct analysis *analysis = analysis_build(trace, NULL);
    analysis_split_bodies(analysis, run_set->read_source);
    body_set_add(&run_set->bodies, &analysis->bodies);
    const struct profile *profile = &analysis->profile;
    struct run *run = &run_set->runs[run_set->added];
    *run = (struct run){profile->total_ns, analysis->fleet.most_late_ns, profile->loaded_count,
                        trace, analysis};
    for (size_t i = 0; i < analysis->notes.count; i++)
        if (!notes_has(&run_set->notes, analysis->notes.items[i]))
            notes_add(&run_set->notes, "%s", analysis->notes.items[i]);
    alerts_merge(&run_set->alerts, &analysis->evidence.alerts);
    run_set->gap = alerts_why_incomplete(&run_set->alerts);
    for (size_t i = 0; i < trace->process_count; i++)
        add_folders(run_set, trace->processes[i]);
    for (size_t i = 0; i < profile->package_count; i++)
        add_measurement(run_set, &run_set->packages, profile->packages[i]->name,
                        profile->packages[i]->self);
    role_sets_add(run_set->roles, analysis, &run_set->strings, &run_set->arena);
    bool has_new_late = add_late(run_set, &analysis->fleet);
    bool has_new_module = add_modules(run_set, profile);
    if (!has_new_module && !has_new_late && run_set->added)
        free_run(run);
    if (++run_set->added == run_set->run_count)
        take_medians(run_set);
}

void run_set_restore_typical(struct run_set *run_set, struct trace *trace)
{
    struct run *run = &run_set->runs[run_set->typical_run];
    run->trace = trace;
    run->analysis = analysis_build(trace, NULL);
    analysis_split_bodies(run->analysis, run_set->read_source);
    choose_typical(run_set);
}

void run_set_add_doubt(struct run_set *run_set, const char *doubt)
{
    alerts_add_doubt(&run_set->alerts, doubt);
    run_set->gap = alerts_why_incomplete(&run_set->alerts);
    choose_typical(run_set);
}

const char *run_set_python(struct arena *arena, const struct run_set *run_set)
{
    const struct args *header = run_set->typical->profile.processes[0]->header;
    const char *version = arg_text_or(header, KEY_PYTHON, "");
    int length = 0;
    sscanf(version, "%*2[0-9].%*3[0-9]%n", &length);
    return length ? arena_printf(arena, "%.*s%s", length, version,
                                 arg_flag(header, KEY_FREE_THREADED) ? "t" : "")
                  : NULL;
}

void run_set_free(struct run_set *run_set)
{
    for (size_t i = 0; i < run_set->added; i++)
        free_run(&run_set->runs[i]);
    lookup_free(&run_set->modules.by_name);
    lookup_free(&run_set->packages.by_name);
    for (enum process_role role = 0; role < PROCESS_ROLE_COUNT; role++)
        lookup_free(&run_set->roles[role].by_name);
    strings_free(&run_set->late_sites);
    strings_free(&run_set->folder_names);
    body_set_free(&run_set->bodies);
    alerts_free(&run_set->alerts);
    notes_free(&run_set->notes);
    strings_free(&run_set->strings);
    arena_free(&run_set->arena);
}
