/* Adds the spans of a trace up into a profile. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/profile.h"

static struct package *package_for(struct profile *profile, const char *module)
{
    const char *name = strings_intern(&profile->package_names, module, strcspn(module, "."));
    struct package *package = lookup_get(&profile->packages_by_name, lookup_key_of(name));
    if (!package) {
        package = arena_array(&profile->arena, 1, sizeof *package);
        package->name = name;
        lookup_put(&profile->packages_by_name, lookup_key_of(name), package);
        ARENA_APPEND(&profile->arena, profile->packages, profile->package_count, package);
    }
    return package;
}

static struct module *module_for(struct profile *profile, const char *name)
{
    struct module *module = profile_module_interned(profile, name);
    if (!module) {
        struct package *package = package_for(profile, name);
        module = arena_bytes(&profile->arena, sizeof *module);
        *module = (struct module){.name = name,
                                  .index = profile->module_count,
                                  .package = package,
                                  .next_in_package = package->first_module};
        package->first_module = module;
        profile->modules_by_name[strings_number(name)] = module;
        ARENA_APPEND(&profile->arena, profile->modules, profile->module_count, module);
    }
    return module;
}

/* A module or package can run inside itself, and its total must hold that time only once. */
static int64_t time_not_yet_counted(struct lookup *outermost, const void *whose,
                                    const struct span *span)
{
    struct lookup_key key = {(uintptr_t)whose, (uintptr_t)span->track, 0};
    const struct span *counted = lookup_get(outermost, key);
    if (counted && span->start_ns < counted->end_ns)
        return 0;
    lookup_put(outermost, key, (void *)span);
    return span_duration(span);
}

static struct module *note_module(struct profile *profile, const struct span *span)
{
    struct module *module = module_for(profile, span->name);
    enum module_state state = module_state_of(span);
    /* A lazy module is put in sys.modules first, and runs later. */
    bool runs_at_last = module->span && span_is_registered(module->span) &&
                        !span_is_registered(span) && state > MODULE_NOT_FOUND;
    if (state > module->state || runs_at_last) {
        module->state = state;
        module->span = span;
    }
    return module;
}

static void add_module(struct profile *profile, const struct span *span, struct lookup *outermost)
{
    struct module *module = note_module(profile, span);
    module->runs += module_state_of(span) != MODULE_NOT_FOUND && !span->inherited;
    module->cpu_us += module_own_share(span, KEY_CPU_US);
    module->memory_kb += module_own_share(span, KEY_MEMORY_KB);
    profile->memory_kb += module_net_memory_kb(span);

    module->total_ns += time_not_yet_counted(outermost, module, span);
    module->package->total_ns += time_not_yet_counted(outermost, module->package, span);
}

static struct statement *statement_for(struct profile *profile, const struct span *span)
{
    const char *file = arg_text(span->args, KEY_FILE);
    if (!file || is_importlib_file(file))
        return NULL;
    struct lookup_key site = span_site_key(span);
    struct statement *statement = lookup_get(&profile->statements_by_site, site);
    if (!statement) {
        statement = arena_bytes(&profile->arena, sizeof *statement);
        *statement = (struct statement){
            .index = (uint32_t)profile->statement_count,
            .file = file,
            .line = arg_number(span->args, KEY_LINE),
            .target = span->name,
            .span = span,
            .is_native = import_is_native(span),
            .in_function = arg_text(span->args, KEY_FUNCTION) != NULL,
            .is_indirect = arg_is(span->args, KEY_VIA, via_names[VIA_C]) ||
                           arg_is(span->args, KEY_VIA, via_names[VIA_LAZY]),
            .owner = owner_of(span->track->process, arg_text(span->args, KEY_IMPORTER), file)};
        lookup_put(&profile->statements_by_site, site, statement);
        APPEND(profile->statements, profile->statement_count, statement);
    }
    profile->statement_numbers[span->index] = statement->index + 1;
    return statement;
}

static bool is_import(const struct span *span)
{
    return (span->category == CATEGORY_IMPORT || span->category == CATEGORY_REPEAT) &&
           span->name[0] && !import_is_internal(span) && !arg_flag(span->args, KEY_SEARCH_ONLY);
}

static int64_t hits_of(const struct span *span)
{
    bool counts_hits = span->category == CATEGORY_REPEAT && !arg_find(span->args, KEY_TOTAL_US);
    return counts_hits ? arg_number(span->args, KEY_COUNT)
                       : arg_is(span->args, KEY_RESULT, RESULT_HIT);
}

static void add_import(struct profile *profile, const struct span *span)
{
    int64_t hits = hits_of(span);
    if (hits > 0)
        module_for(profile, span->name)->hits += hits;
    struct statement *statement = statement_for(profile, span);
    if (statement) {
        statement->hits += hits > 0 ? hits : 0;
        statement->total_ns += span_duration(span) + span_counted_ns(span);
    }
}

static const char *basis_of(struct arena *arena, const struct profile *profile)
{
    size_t groups = profile->groups.count, processes = profile->process_count;
    if (groups == 1)
        return arena_printf(arena, "the median of %zu like processes", processes);
    if (groups == processes)
        return arena_printf(arena, "summed over %zu processes", processes);
    return arena_printf(arena, "summed over the medians of %zu kinds of process (%zu in all)",
                        groups, processes);
}

/* For a process that does not count: what it imported and where, with no figures. */
static void note_span(struct profile *profile, const struct span *span)
{
    profile->span_counts[span->category]++;
    if (span->category == CATEGORY_MODULE) {
        note_module(profile, span);
    } else if (is_import(span)) {
        if (hits_of(span) > 0)
            module_for(profile, span->name);
        statement_for(profile, span);
    }
}

static void add_span(struct profile *profile, const struct span *span, struct lookup *outermost)
{
    profile->span_counts[span->category]++;
    if (span->category == CATEGORY_MODULE)
        add_module(profile, span, outermost);
    else if (is_import(span))
        add_import(profile, span);

    enum phase phase = phase_of(span);
    int64_t time = span_exclusive(span), compile_ns = span_compile_ns(span);
    profile->phase_ns[phase] += time - compile_ns;
    profile->phase_ns[PHASE_COMPILE] += compile_ns;
    if (span->category == CATEGORY_REPEAT)
        profile->phase_ns[arg_flag(span->args, KEY_RAN) ? PHASE_BODY : PHASE_SEARCH] +=
            span_counted_ns(span);
    struct module *module =
        profile_module_of(profile, span->category == CATEGORY_MODULE ? span : span->module);
    if (module) {
        module->phase_ns[phase] += time - compile_ns;
        module->phase_ns[PHASE_COMPILE] += compile_ns;
        module->self_ns += phase_is_self_time(phase) ? time : 0;
        module->queued_ns += span->queued_ns ? span_own_elapsed(span) - time : 0;
        module->effects += span->category == CATEGORY_EFFECT;
    }
}

/* A namespace package has no origin, nor has a module that never finished. The path entry that held
 * it tells as much. */
static const char *location_of(const struct span *module)
{
    const char *origin = arg_text(module->args, KEY_ORIGIN);
    if (origin && !arg_is(module->args, KEY_KIND, KIND_NAMESPACE))
        return origin;
    for (const struct span *inner = module->first_child; inner;
         inner = span_next_within(module, inner, inner->category == CATEGORY_FINDER))
        if (arg_is(inner->args, KEY_ROLE, ROLE_ENTRY) &&
            (arg_flag(inner->args, KEY_PORTION) || arg_flag(inner->args, KEY_FOUND)))
            return arg_text(inner->args, KEY_ENTRY);
    return arg_text(module->args, KEY_ENTRY);
}

static void add_up(struct profile *profile)
{
    for (size_t i = 0; i < profile->module_count; i++) {
        struct module *module = profile->modules[i];
        struct package *package = module->package;
        const struct span *span = module->span;
        module->owner = owner_of(span ? span->track->process : profile->processes[0], module->name,
                                 span ? location_of(span) : NULL);
        if (package->owner == OWNER_UNKNOWN)
            package->owner = module->owner;
        if (module->owner == OWNER_UNKNOWN)
            module->owner = package->owner;
        package->self.time_ns += module->self_ns;
        package->self.memory_kb += module->memory_kb;
        package->self.modules += module_is_loaded(module);
        package->cpu_us += module->cpu_us;
        package->hits += module->hits;
        profile->cpu_us += module->cpu_us;
        profile->hits += module->hits;
        profile->loaded_count += module_is_loaded(module);
    }
}

/* Each span's exclusive time goes to one phase, and to the innermost module around it:
 *
 *     module a    |-- 5 ms --|----------------------------|    self 5 ms, total 10 ms
 *     module b               |-- 3 ms --|-- gc, 2 ms -----|    self 3 ms, total 5 ms
 *
 * The profile's total is 10 ms: 8 ms of running modules, and 2 ms of garbage collection. The
 * collection is in no module's self time, since any allocation could have set it off. */
void profile_build(struct profile *profile, const struct trace *trace, const struct process *only)
{
    *profile = (struct profile){
        .trace = trace,
        .processes = trace->processes + (only ? only->index : 0),
        .process_count = only ? 1 : trace->process_count,
        .modules_by_name = memory_array(trace->strings.count, sizeof(struct module *)),
        .name_count = trace->strings.count,
        .statement_numbers = memory_array(trace->span_count, sizeof(uint32_t))};
    if (profile->process_count > 1) {
        profile->groups = groups_find(&profile->arena, trace);
        profile->basis = basis_of(&profile->arena, profile);
    }
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        const struct string_list *preloaded = arg_list(process->header, KEY_PRELOADED);
        for (size_t j = 0; j < preloaded->count; j++) {
            struct module *module = module_for(profile, preloaded->items[j]);
            if (module->state < MODULE_PRELOADED)
                module->state = MODULE_PRELOADED;
        }
        if (!profile_counts(profile, process))
            continue;
        struct lookup outermost = {0};
        for (size_t j = 0; j < process->span_count; j++)
            add_span(profile, process->spans[j], &outermost);
        lookup_free(&outermost);
        profile->total_ns += process->import_ns;
        profile->queued_ns += process->queued_ns;
    }
    /* These come last, so that a module's `span` is one that counts wherever there is one. */
    for (size_t i = 0; i < profile->process_count; i++)
        if (!profile_counts(profile, profile->processes[i]))
            for (size_t j = 0; j < profile->processes[i]->span_count; j++)
                note_span(profile, profile->processes[i]->spans[j]);
    lookup_free(&profile->statements_by_site);
    profile->memory_kb = MAX(profile->memory_kb, 0);
    add_up(profile);
}

void profile_free(struct profile *profile)
{
    free(profile->modules_by_name);
    lookup_free(&profile->packages_by_name);
    free(profile->statements);
    free(profile->statement_numbers);
    strings_free(&profile->package_names);
    arena_free(&profile->arena);
}
