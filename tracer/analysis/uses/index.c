#include "analysis/uses/index.h"

#include "base/paths.h"

struct indexer {
    const struct analysis *analysis;
    struct uses *uses;
    struct lookup bindings; /* by process and number, for older traces */
    bool *was_read;         /* by module: as an attribute of its package */
    const char *incomplete; /* why the reads of the process in hand may be */
};

const char *why_ended_early(const struct analysis *analysis, const struct process *process)
{
    enum ending_kind ending = evidence_of(&analysis->evidence, process)->kind;
    if (ending == ENDING_CUT_SHORT)
        return "the recording stopped early, so a use may be missing";
    if (ending == ENDING_EXCEPTION || ending == ENDING_SIGNAL)
        return "the program died, perhaps before it came to a use";
    return NULL;
}

static const char *why_unwatched(const struct indexer *indexer, const struct span *import,
                                 const struct statement_uses *own)
{
    const struct process *process = import->track->process;
    if (arg_list(import->args, KEY_BINDS)->count)
        return indexer->incomplete;
    if (!arg_flag(process->header, KEY_USES))
        return indexer->uses->recorded || own->bindings
                   ? "it ran in a process that did not record uses"
                   : NULL;
    if (!arg_number(import->args, KEY_BINDING))
        return "its names could not be watched";
    return why_ended_early(indexer->analysis, process);
}

static void add_import(struct indexer *indexer, const struct span *import)
{
    const struct statement *statement = profile_statement_of(&indexer->analysis->profile, import);
    if (!statement)
        return;
    struct statement_uses *own = &indexer->uses->of_statement[statement->index];
    /* The table takes memory only where it is written to, even with a zero. */
    if (arg_flag(import->args, KEY_GUARDED))
        own->guarded = true;
    const char *unwatched = why_unwatched(indexer, import, own);
    if (unwatched && !own->unwatched)
        own->unwatched = unwatched;
    int64_t first = arg_number(import->args, KEY_BINDING);
    const struct string_list *names = arg_list(import->args, KEY_BINDS);
    if (!first && !names->count)
        return;
    indexer->uses->has_evidence = true;
    size_t count = arg_list(import->args, KEY_FROMLIST)->count;
    count += !count;
    if (!own->bindings) {
        own->binding_count = count;
        own->bindings = arena_array(indexer->uses->arena, count, sizeof *own->bindings);
    }
    for (size_t i = 0; i < count; i++) {
        /* Two statements on one line can share a target, and differ in their names. */
        struct binding *binding = &own->bindings[i < own->binding_count ? i : 0];
        binding->statement = statement;
        if (i < names->count && !binding->name)
            binding->name = names->items[i];
        else if (i < names->count && binding->name != names->items[i])
            own->unwatched = "another statement on its line imports the same module";
        struct lookup_key key = {(uintptr_t)import->track->process, (uintptr_t)first + i, 0};
        if (first)
            lookup_put(&indexer->bindings, key, binding);
    }
}

static struct binding *binding_of(const struct indexer *indexer, const struct process *process,
                                  int64_t number)
{
    for (; number && process;
         process = arg_flag(process->header, KEY_FORKED) ? process->parent : NULL) {
        struct lookup_key key = {(uintptr_t)process, (uintptr_t)number, 0};
        struct binding *binding = lookup_get(&indexer->bindings, key);
        if (binding)
            return binding;
    }
    return NULL;
}

static void charge(struct uses *uses, const struct statement *statement, const struct use *use)
{
    struct statement_uses *own = statement ? &uses->of_statement[statement->index] : NULL;
    if (own)
        ARENA_APPEND(uses->arena, own->uses, own->use_count, use);
}

static const struct module *module_under(const struct profile *profile, const struct args *args,
                                         enum key key)
{
    const char *name = arg_text(args, key);
    return name ? profile_module(profile, name) : NULL;
}

/* Older traces have an event for each use. */
static void add_use(struct indexer *indexer, const struct process *process, const struct args *args)
{
    const struct profile *profile = &indexer->analysis->profile;
    struct uses *uses = indexer->uses;
    if (!arg_number(args, KEY_BINDING) && !arg_text(args, KEY_MODULE))
        return;
    struct use *use = arena_bytes(uses->arena, sizeof *use);
    *use = (struct use){
        .name = arg_text_or(args, KEY_NAME, "?"),
        .file = arg_text(args, KEY_FILE),
        .line = arg_number(args, KEY_LINE),
        .during = module_under(profile, args, KEY_DURING),
        .binding = binding_of(indexer, process, arg_number(args, KEY_BINDING)),
        .feeds = binding_of(indexer, process, arg_number(args, KEY_FEEDS)),
        .submodule = module_under(profile, args, KEY_MODULE),
    };
    ARENA_APPEND(uses->arena, uses->all, uses->count, use);
}

static void charge_submodule(struct indexer *indexer, const struct use *use)
{
    const struct profile *profile = &indexer->analysis->profile;
    struct uses *uses = indexer->uses;
    if (use->submodule)
        indexer->was_read[use->submodule->index] = true;
    /* A reader that led to the load itself would do so however it came to run. */
    const struct span *reader = use->during ? use->during->span : NULL;
    for (const struct span *span = use->submodule ? use->submodule->span : NULL;
         span && span != reader; span = span->parent)
        if (span->category == CATEGORY_IMPORT)
            charge(uses, profile_statement_of(profile, span), use);
}

/* `import a.b`, where nothing ever reads `b` from `a`. */
static bool only_binds_package(const struct indexer *indexer, const struct use *use)
{
    const struct statement *statement = use->binding->statement;
    const struct module *target = profile_module_of(&indexer->analysis->profile, statement->span);
    const char *rest = text_after(statement->target, use->name);
    return rest && *rest == '.' && !arg_list(statement->span->args, KEY_FROMLIST)->count &&
           target && module_is_loaded(target) && !indexer->was_read[target->index];
}

static bool is_same_lookup(const struct use *one, const struct use *other)
{
    return other->binding && one->during == other->during && one->name == other->name &&
           one->binding->statement->file == other->binding->statement->file;
}

/* A use of `a` is written for each of `import a.b` and `import a.c`. While one of them is needed
 * for its submodule, it binds `a`, and the other can go. */
static void charge_names(const struct indexer *indexer)
{
    struct uses *uses = indexer->uses;
    for (size_t start = 0, end; start < uses->count; start = end) {
        end = start + 1;
        if (!uses->all[start]->binding)
            continue;
        bool is_bound = !only_binds_package(indexer, uses->all[start]);
        for (; end < uses->count && is_same_lookup(uses->all[start], uses->all[end]); end++)
            is_bound |= !only_binds_package(indexer, uses->all[end]);
        for (size_t i = start; i < end; i++) {
            struct use *use = uses->all[i];
            if (is_bound && only_binds_package(indexer, use))
                use->binding = NULL;
            if (!use->binding)
                continue;
            charge(uses, use->binding->statement, use);
            ARENA_APPEND(uses->arena, use->binding->uses, use->binding->use_count, use);
        }
    }
}

struct uses *uses_of(const struct analysis *analysis)
{
    struct profile *profile = (struct profile *)&analysis->profile;
    if (profile->uses)
        return profile->uses;
    struct uses *uses = profile->uses = arena_array(&profile->arena, 1, sizeof *uses);
    uses->arena = &profile->arena;
    uses->of_statement =
        arena_array(uses->arena, profile->statement_count, sizeof *uses->of_statement);
    uses->body_was_read = arena_array(uses->arena, profile->module_count, sizeof(bool));
    for (size_t i = 0; i < profile->process_count; i++)
        uses->recorded |= arg_flag(profile->processes[i]->header, KEY_USES);

    struct indexer indexer = {analysis, uses,
                              .was_read = memory_array(profile->module_count, sizeof(bool))};
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        indexer.incomplete = process->span_count ? reads_why_incomplete(analysis, process) : NULL;
        for (size_t j = 0; j < process->span_count; j++)
            if (process->spans[j]->category == CATEGORY_IMPORT)
                add_import(&indexer, process->spans[j]);
        for (size_t j = 0; j < process->use_count; j++)
            add_use(&indexer, process, process->uses[j].args);
    }
    reads_add_all(analysis);
    for (size_t i = 0; i < uses->count; i++)
        charge_submodule(&indexer, uses->all[i]);
    charge_names(&indexer);
    effects_add_traced(analysis);
    free(indexer.was_read);
    lookup_free(&indexer.bindings);
    return uses;
}

bool uses_recorded(const struct analysis *analysis)
{
    return uses_of(analysis)->recorded;
}
