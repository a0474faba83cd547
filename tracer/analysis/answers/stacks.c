#include "analysis/answers/stacks.h"

#include <inttypes.h>

#include "analysis/describe.h"
#include "analysis/flame.h"

/* Gives the frame's index. */
static size_t add_frame(struct stacks_answer *answer, const char *name, unsigned depth,
                        int64_t time_ns)
{
    APPEND(answer->frames, answer->count, (struct stack_frame){name, depth, time_ns});
    return answer->count - 1;
}

static void add_leaf(struct stacks_answer *answer, const char *name, unsigned depth,
                     int64_t time_ns)
{
    if (time_ns)
        add_frame(answer, name, depth, time_ns);
}

/* A frame directly inside `outer`, whose time was part of that one's. */
static size_t split_off(struct stacks_answer *answer, size_t outer, const char *name,
                        int64_t time_ns)
{
    answer->frames[outer].self_ns -= time_ns;
    return add_frame(answer, name, answer->frames[outer].depth + 1, time_ns);
}

/* A frame for each statement, with its callees inside. */
static void add_statements(struct stacks_answer *answer, size_t outer, const struct span *load)
{
    struct arena scratch = {0};
    struct body_view view =
        bodies_of_load(&scratch, &answer->analysis->bodies, &answer->analysis->profile, load);
    for (size_t i = 0; i < view.line_count && view.lines[i].self_ns >= LEAST_SHOWN_LINE_NS; i++) {
        const struct body_line *line = &view.lines[i];
        const char *name = body_line_place(&answer->arena, line);
        /* In brackets, since a frame that ends in a number would pass for a differential count. */
        if (line->source)
            name = arena_printf(&answer->arena, "%s (%s)", name, line->source);
        size_t statement = split_off(answer, outer, name, line->self_ns);
        for (size_t j = 0; j < line->call_count; j++)
            split_off(answer, statement, line->calls[j].callee->name, line->calls[j].self_ns);
    }
    arena_free(&scratch);
}

static void add_track(struct stacks_answer *answer, const struct track *track, unsigned base)
{
    size_t count;
    struct tree_node *nested = nesting_of(track, &count);
    for (const struct tree_node *node = nested; node && node < nested + count; node++) {
        unsigned inside = base + node->depth;
        if (node->span)
            add_statements(answer, add_frame(answer, node->span->name, inside - 1, node->self_ns),
                           node->span);
        else
            add_leaf(answer, "[importlib]", inside, node->self_ns);
        add_leaf(answer, "[gc]", inside, node->gc_ns);
        add_leaf(answer, "[lock]", inside, node->lock_ns);
    }
    free(nested);
}

struct stacks_answer stacks_answer(const struct analysis *analysis)
{
    const struct profile *profile = &analysis->profile;
    struct stacks_answer answer = {.analysis = analysis};
    unsigned base = profile->groups.count > 1;
    for (size_t i = 0; i < profile->process_count; i++) {
        if (!profile_counts(profile, profile->processes[i]))
            continue;
        const struct process *process = profile->processes[i];
        if (base)
            add_frame(&answer, arena_printf(&answer.arena, "[process %" PRId64 "]", process->pid),
                      0, 0);
        for (size_t j = 0; j < process->track_count; j++)
            add_track(&answer, process->tracks[j], base);
        add_leaf(&answer, "[repeated]", base, process_counted_ns(process));
    }
    return answer;
}

void stacks_answer_free(struct stacks_answer *answer)
{
    free(answer->frames);
    arena_free(&answer->arena);
}
