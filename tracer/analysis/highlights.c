#include "analysis/highlights.h"

#include "analysis/activity.h"
#include "analysis/failures.h"
#include "analysis/graph/savings.h"

enum {
    HOT_HITS = 1000
};

static void add_optional_imports(struct arena *arena, struct highlights *found)
{
    size_t count;
    struct failure *failures = failures_find(found->profile, &count);
    for (size_t i = 0; i < count; i++) {
        const struct span *import = failures[i].import;
        /* Every start of Python looks for sitecustomize. */
        if (failures[i].kind != FAILURE_OPTIONAL || arg_is(import->args, KEY_IMPORTER, "site"))
            continue;
        found->optional_ns += arg_list(import->args, KEY_MISSING)->count ? 0 : failures[i].total_ns;
        ARENA_APPEND(arena, found->optional, found->optional_count, import);
    }
    free(failures);
}

struct highlights highlights_find(struct arena *arena, const struct analysis *analysis)
{
    const struct profile *profile = &analysis->profile;
    struct highlights found = {.profile = profile, .threads = threads_count(profile)};
    add_optional_imports(arena, &found);

    const struct module **modules = activity_compiled(profile, &found.compiled_count);
    for (size_t i = 0; i < found.compiled_count; i++) {
        found.unsaved_count += !arg_flag(modules[i]->span->args, KEY_BYTECODE_SAVED);
        found.compile_ns += modules[i]->phase_ns[PHASE_COMPILE];
    }
    free(modules);

    struct startup_file *files = activity_startup(profile, &found.startup_count);
    for (size_t i = 0; i < found.startup_count; i++)
        found.startup_ns += files[i].total_ns;
    if (saving_is_notable(analysis, found.startup_ns))
        found.startup = files[0].span;
    free(files);

    if (saving_is_notable(analysis, profile->phase_ns[PHASE_LOCK]))
        found.lock_ns = profile->phase_ns[PHASE_LOCK];

    struct lazy_import *lazy = activity_lazy(profile, &found.lazy_count);
    for (size_t i = 0; i < found.lazy_count; i++)
        found.reified_count += lazy[i].reification != NULL;
    free(lazy);

    size_t count;
    const struct statement **statements = activity_hits(profile, &count);
    if (count && statements[0]->hits >= HOT_HITS)
        found.hottest = statements[0];
    free(statements);
    return found;
}
