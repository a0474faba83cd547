/* Modules that are compiled at every start, where a cache should spare them. */
#include <stdlib.h>
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/launch.h"
#include "analysis/doctor/places.h"

enum {
    MOST_CITED = 5,
    MOST_IN_COMMAND = 8,
    MS = 1000 * 1000
};

enum cause {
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

struct tally {
    const struct span *first;
    size_t count;
    int64_t cost_ns;
};

static bool was_compiled(const struct span *module)
{
    return module->category == CATEGORY_MODULE && arg_text(module->args, KEY_BYTECODE) &&
           !arg_is(module->args, KEY_BYTECODE, "fresh") && arg_text(module->args, KEY_ORIGIN);
}

static int64_t compile_time(const struct span *module)
{
    int64_t time_ns = 0;
    for (const struct span *span = module; span;
         span = span_next_within(module, span, span == module || span->category == CATEGORY_LOADER))
        if (span->category == CATEGORY_LOADER && phase_of(span) == PHASE_COMPILE)
            time_ns += span_exclusive(span);
    return time_ns;
}

static void read_other_run(struct exam *exam, struct lookup *compiled)
{
    const struct trace *other = exam->surroundings->other_run(exam->surroundings);
    lookup_put(compiled, (struct lookup_key){0}, exam);
    for (size_t p = 0; other && p < other->process_count; p++) {
        for (size_t i = 0; i < other->processes[p]->span_count; i++) {
            const struct span *span = other->processes[p]->spans[i];
            if (was_compiled(span))
                lookup_put(
                    compiled,
                    (struct lookup_key){.first = exam_key(exam, arg_text(span->args, KEY_ORIGIN))},
                    exam);
        }
    }
}

static enum cause cause_of(struct exam *exam, const struct span *module,
                           struct lookup *compiled_again)
{
    if (arg_is(module->args, KEY_KIND, "zip"))
        return CAUSE_ZIPPED;
    if (arg_is(module->args, KEY_BYTECODE, "unwritable"))
        return CAUSE_UNWRITABLE;
    if (!arg_flag(module->args, KEY_BYTECODE_SAVED))
        return arg_is(module->args, KEY_BYTECODE, "stale") ? CAUSE_STALE_UNSAVED : CAUSE_UNSAVED;
    if (!compiled_again->count)
        read_other_run(exam, compiled_again);
    struct lookup_key key = {.first = exam_key(exam, arg_text(module->args, KEY_ORIGIN))};
    return lookup_get(compiled_again, key) ? CAUSE_SAVED_IN_VAIN : CAUSE_FIRST_RUN;
}

static const char *top_level_path(struct exam *exam, const struct span *module)
{
    const char *origin = arg_text(module->args, KEY_ORIGIN);
    const char *file = absolute_at(exam, module, origin);
    if (!file)
        return origin;
    const char *root = module_root(exam, module), *below = path_below(root, file);
    /* A finder may have put it anywhere. */
    if (!below || !text_after(below, name_head(exam->arena, module->name)))
        return file;
    return path_from(exam->arena, root, SAY(exam, "%.*s", (int)strcspn(below, "/"), below));
}

static int by_cost(const void *left, const void *right)
{
    const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;
    return a->cost_ns != b->cost_ns ? (a->cost_ns < b->cost_ns ? 1 : -1) : strcmp(a->path, b->path);
}

static const char *command_for(struct exam *exam, const struct span *span, enum cause cause,
                               struct group *const *groups, size_t count)
{
    struct launch launch = launch_of(exam, process_of(span));
    if (cause == CAUSE_ZIPPED || cause == CAUSE_SAVED_IN_VAIN)
        return NULL;
    if (cause == CAUSE_UNWRITABLE) {
        launch.options = SAY(exam, "%s -X pycache_prefix=\"$HOME/.cache/pycache\"", launch.options);
        return launch_command(exam, &launch);
    }
    launch.program = " -m compileall -q -f";
    launch.arguments = "";
    for (size_t i = 0; i < count && i < MOST_IN_COMMAND; i++)
        launch.arguments =
            SAY(exam, "%s %s", launch.arguments, launch_path(exam, &launch, groups[i]->path));
    return launch_command(exam, &launch);
}

static void report(struct exam *exam, enum cause cause, struct tally tally, struct group **groups,
                   size_t count)
{
    qsort(groups, count, sizeof *groups, by_cost);
    struct finding *finding =
        exam_report(exam, FINDING_STALE_BYTECODE,
                    tally.cost_ns >= causes[cause].note_from_ns ? SEVERITY_NOTE : SEVERITY_BENIGN,
                    tally.first->name, tally.first);
    finding->cost_ns = tally.cost_ns;
    finding->message =
        SAY(exam, "%s %s compiled %s. That cost %s.",
            tally.count == 1 ? tally.first->name
                             : words_count(exam->arena, (int64_t)tally.count, "module"),
            tally.count == 1 ? "is" : "are", causes[cause].reason,
            words_time(exam->arena, tally.cost_ns));
    for (size_t i = 0; i < count && i < MOST_CITED; i++)
        cite_file(exam, finding, groups[i]->path, 0,
                  SAY(exam, "%s, %s", words_time(exam->arena, groups[i]->cost_ns),
                      words_count(exam->arena, (int64_t)groups[i]->count, "module")));
    if (count > MOST_CITED)
        cite_file(exam, finding, NULL, 0, SAY(exam, "... and %zu more", count - MOST_CITED));
    finding->fix = causes[cause].fix;
    finding->command = command_for(exam, tally.first, cause, groups, count);
    if (finding->command && cause != CAUSE_UNWRITABLE && count > MOST_IN_COMMAND)
        finding->fix =
            SAY(exam,
                "%s This covers the %d costliest of %zu; an installer can do the rest, as pip does "
                "unless told --no-compile.",
                finding->fix, MOST_IN_COMMAND, count);
}

void check_bytecode(struct exam *exam)
{
    struct tally tallies[CAUSE_COUNT] = {0};
    struct group **groups[CAUSE_COUNT] = {0};
    size_t counts[CAUSE_COUNT] = {0};
    struct lookup by_path = {0}, compiled_again = {0};
    for (size_t i = 0; i < exam->module_count; i++) {
        const struct span *module = exam->modules[i];
        if (!was_compiled(module) || module->inherited)
            continue;
        enum cause cause = cause_of(exam, module, &compiled_again);
        const char *path = top_level_path(exam, module);
        struct lookup_key key = {.first = cause, .second = exam_key(exam, path)};
        struct group *group = lookup_get(&by_path, key);
        if (!group) {
            group = arena_array(exam->arena, 1, sizeof *group);
            group->path = path;
            lookup_put(&by_path, key, group);
            APPEND(groups[cause], counts[cause], group);
        }
        int64_t cost_ns = compile_time(module);
        group->count++;
        group->cost_ns += cost_ns;
        struct tally *tally = &tallies[cause];
        *tally = (struct tally){tally->first ? tally->first : module, tally->count + 1,
                                tally->cost_ns + cost_ns};
    }
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (counts[cause])
            report(exam, cause, tallies[cause], groups[cause], counts[cause]);
        free(groups[cause]);
    }
    lookup_free(&by_path);
    lookup_free(&compiled_again);
}
