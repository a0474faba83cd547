/* Modules that are compiled at every start, where a cache should spare them. */
#include <endian.h>

#include "analysis/doctor/diagnosis.h"

enum {
    MOST_LISTED = 5,
    MOST_IN_COMMAND = 8,
    MS = 1000 * 1000
};

enum cause {
    CAUSE_TIMES_RESET,
    CAUSE_UNWRITABLE,
    CAUSE_STALE_UNSAVED,
    CAUSE_UNSAVED,
    CAUSE_ZIPPED,
    CAUSE_SAVED_IN_VAIN,
    CAUSE_FIRST_RUN,
    CAUSE_COUNT
};

static const struct {
    const char *reason, *fix;
    int64_t note_from_ns;
} causes[CAUSE_COUNT] = {
    [CAUSE_TIMES_RESET] =
        {"at every start: the cached bytecode is for source of the same size but another time, as "
         "after packaging that resets file times, and is not replaced",
         "Compile so that the cache goes by contents. `--invalidation-mode unchecked-hash` is the "
         "fastest where the source never changes, as in an image; checked-hash is safe anywhere.",
         0},
    [CAUSE_UNWRITABLE] =
        {"at every start: the bytecode cache cannot be written",
         "Run `python -m compileall` as a user who can write there, or keep the cache elsewhere.",
         0},
    [CAUSE_STALE_UNSAVED] = {"at every start: the cached bytecode is stale, and -B or "
                             "PYTHONDONTWRITEBYTECODE keeps Python from replacing it",
                             "Compile once, and again whenever the source changes.", 0},
    [CAUSE_UNSAVED] = {"at every start: there is no cached bytecode, and -B or "
                       "PYTHONDONTWRITEBYTECODE keeps Python from writing any",
                       "Compile once, for instance when the image is built.", 20 * MS},
    [CAUSE_ZIPPED] = {"at every start: Python keeps no cache for source in a zip file",
                      "Run `python -m compileall -b` before you build the archive.", 20 * MS},
    [CAUSE_SAVED_IN_VAIN] =
        {"in more than one run, although the bytecode was saved: something changes the "
         "source's time or deletes the cache between runs",
         "Keep __pycache__ between runs, and do not rewrite source that has not changed.", 0},
    [CAUSE_FIRST_RUN] =
        {"in this run, and the bytecode was saved. The next start will be faster, unless "
         "it begins from a fresh copy, as a container does",
         "If it does, compile when the image is built.", 100 * MS},
};

/* A top-level package or module. */
struct group {
    const char *path;
    size_t count;
    int64_t cost_ns;
};

/* The modules that have one cause. */
struct tally {
    const struct span *first;
    size_t count, group_count;
    int64_t cost_ns;
    struct group **groups;
};

static bool was_compiled(const struct span *module)
{
    return module->category == CATEGORY_MODULE && arg_text(module->args, KEY_BYTECODE) &&
           !arg_is(module->args, KEY_BYTECODE, BYTECODE_FRESH) && origin_of(module);
}

static int64_t compile_time(const struct span *module)
{
    int64_t time_ns = span_compile_ns(module);
    for (const struct span *span = module; span;
         span = span_next_within(module, span, span == module || span->category == CATEGORY_LOADER))
        if (span->category == CATEGORY_LOADER && phase_of(span) == PHASE_COMPILE)
            time_ns += span_exclusive(span);
    return time_ns;
}

static struct lookup_key origin_key(struct doctor *doctor, const struct span *module)
{
    return (struct lookup_key){.first = doctor_key(doctor, origin_of(module))};
}

static void read_other_run(struct doctor *doctor, struct lookup *compiled)
{
    const struct trace *other = doctor->file_system->other_run(doctor->file_system);
    lookup_put(compiled, (struct lookup_key){0}, doctor);
    for (size_t p = 0; other && p < other->process_count; p++) {
        for (size_t i = 0; i < other->processes[p]->span_count; i++) {
            const struct span *span = other->processes[p]->spans[i];
            if (was_compiled(span))
                lookup_put(compiled, origin_key(doctor, span), doctor);
        }
    }
}

static uint32_t word_at(const struct file_head *head, size_t offset)
{
    uint32_t word;
    memcpy(&word, head->bytes + offset, sizeof word);
    return le32toh(word);
}

/* A .pyc file starts with four words: its magic, flags, and the source's time and size. */
static bool differs_only_in_time(struct doctor *doctor, const struct span *module)
{
    struct file_head cache, source;
    const char *cached = cache_of(doctor, module),
               *file = absolute_at(doctor, module, origin_of(module));
    return cached && file && doctor->file_system->head(cached, &cache) &&
           doctor->file_system->head(file, &source) && !word_at(&cache, 4) &&
           word_at(&cache, 8) != source.modified && word_at(&cache, 12) == source.size;
}

static enum cause cause_of(struct doctor *doctor, const struct span *module,
                           struct lookup *compiled_again)
{
    if (arg_is(module->args, KEY_KIND, KIND_ZIP))
        return CAUSE_ZIPPED;
    if (!arg_flag(module->args, KEY_BYTECODE_SAVED) && differs_only_in_time(doctor, module))
        return CAUSE_TIMES_RESET;
    if (arg_is(module->args, KEY_BYTECODE, BYTECODE_UNWRITABLE))
        return CAUSE_UNWRITABLE;
    if (!arg_flag(module->args, KEY_BYTECODE_SAVED))
        return arg_is(module->args, KEY_BYTECODE, BYTECODE_STALE) ? CAUSE_STALE_UNSAVED
                                                                  : CAUSE_UNSAVED;
    if (!compiled_again->count)
        read_other_run(doctor, compiled_again);
    return lookup_get(compiled_again, origin_key(doctor, module)) ? CAUSE_SAVED_IN_VAIN
                                                                  : CAUSE_FIRST_RUN;
}

static const char *top_level_path(struct doctor *doctor, const struct span *module)
{
    const char *origin = origin_of(module);
    const char *file = absolute_at(doctor, module, origin);
    if (!file)
        return origin;
    const char *root = module_root(doctor, module), *below = path_below(root, file);
    /* A finder may have put it anywhere. */
    if (!below || !text_after(below, name_head(doctor->arena, module->name)))
        return file;
    return path_from(doctor->arena, root, text_before(doctor->arena, below, "/"));
}

static int by_cost(const void *left, const void *right)
{
    const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;
    return a->cost_ns != b->cost_ns ? ORDER(b->cost_ns, a->cost_ns) : strcmp(a->path, b->path);
}

static const char *command_for(struct doctor *doctor, const struct span *span, enum cause cause,
                               struct group *const *groups, size_t count)
{
    struct invocation invocation = invocation_of(doctor, process_of(span));
    if (cause == CAUSE_ZIPPED || cause == CAUSE_SAVED_IN_VAIN)
        return NULL;
    if (cause == CAUSE_UNWRITABLE) {
        invocation.options =
            FORMAT(doctor, "%s -X pycache_prefix=\"$HOME/.cache/pycache\"", invocation.options);
        return invocation_command(doctor, &invocation);
    }
    invocation.program = cause == CAUSE_TIMES_RESET
                             ? " -m compileall -q -f --invalidation-mode checked-hash"
                             : " -m compileall -q -f";
    invocation.arguments = "";
    for (size_t i = 0; i < count && i < MOST_IN_COMMAND; i++)
        invocation.arguments = FORMAT(doctor, "%s %s", invocation.arguments,
                                      invocation_path(doctor, &invocation, groups[i]->path));
    return invocation_command(doctor, &invocation);
}

static void report(struct doctor *doctor, enum cause cause, struct tally tally)
{
    struct group **groups = tally.groups;
    size_t count = tally.group_count;
    SORT(groups, count, by_cost);
    struct finding *finding =
        doctor_report(doctor, FINDING_STALE_BYTECODE,
                      tally.cost_ns >= causes[cause].note_from_ns ? SEVERITY_NOTE : SEVERITY_BENIGN,
                      tally.first->name, tally.first);
    finding->cost_ns = tally.cost_ns;
    finding->message = FORMAT(doctor, "%s %s compiled %s. That cost %s.",
                              tally.count == 1 ? tally.first->name
                                               : words_count(doctor->arena, tally.count, "module"),
                              tally.count == 1 ? "is" : "are", causes[cause].reason,
                              words_time(doctor->arena, tally.cost_ns));
    for (size_t i = 0; i < count && i < MOST_LISTED; i++)
        add_evidence_at(doctor, finding, groups[i]->path, 0,
                        FORMAT(doctor, "%s, %s", words_time(doctor->arena, groups[i]->cost_ns),
                               words_count(doctor->arena, groups[i]->count, "module")));
    if (count > MOST_LISTED)
        ADD_EVIDENCE(doctor, finding, "... and %zu more", count - MOST_LISTED);
    finding->fix = causes[cause].fix;
    finding->command = command_for(doctor, tally.first, cause, groups, count);
    if (finding->command && cause != CAUSE_UNWRITABLE && count > MOST_IN_COMMAND)
        EXTEND(doctor, finding->fix,
               "This covers the %d costliest of %zu; an installer can do the rest, as pip does "
               "unless told --no-compile.",
               MOST_IN_COMMAND, count);
}

static void check(struct doctor *doctor)
{
    struct tally tallies[CAUSE_COUNT] = {0};
    struct lookup by_path = {0}, compiled_again = {0}, tallied = {0};
    for (size_t i = 0; i < doctor->module_count; i++) {
        const struct span *module = doctor->modules[i];
        if (!was_compiled(module) || module->inherited)
            continue;
        enum cause cause = cause_of(doctor, module, &compiled_again);
        /* Like processes count once, as in every other figure. */
        const struct process_groups *groups = &doctor->profile->groups;
        if (groups->count) {
            struct lookup_key once = {cause, (uintptr_t)module->name,
                                      (uintptr_t)groups->of_process[process_of(module)->index]};
            if (lookup_get(&tallied, once))
                continue;
            lookup_put(&tallied, once, doctor);
        }
        struct tally *tally = &tallies[cause];
        const char *path = top_level_path(doctor, module);
        struct lookup_key key = {.first = cause, .second = doctor_key(doctor, path)};
        struct group *group = lookup_get(&by_path, key);
        if (!group) {
            group = arena_array(doctor->arena, 1, sizeof *group);
            group->path = path;
            lookup_put(&by_path, key, group);
            ARENA_APPEND(doctor->arena, tally->groups, tally->group_count, group);
        }
        int64_t cost_ns = compile_time(module);
        group->count++;
        group->cost_ns += cost_ns;
        tally->first = tally->first ? tally->first : module;
        tally->count++;
        tally->cost_ns += cost_ns;
    }
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (tallies[cause].count)
            report(doctor, cause, tallies[cause]);
    lookup_free(&by_path);
    lookup_free(&compiled_again);
    lookup_free(&tallied);
}

const struct diagnosis bytecode_diagnosis = {.check = check};
