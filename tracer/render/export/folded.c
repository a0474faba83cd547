#include "render/export/export.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/flame.h"
#include "render/text/alerts.h"
#include "render/text/parts.h"
#include "trace/read/builder.h"

struct folding {
    struct output *out;
    const struct analysis *analysis;
    const char *frames[TRACE_MOST_DEPTH + 3];
    size_t depth;
    int64_t unwritten_ns; /* carried from line to line, so that rounding loses nothing */
};

static const char *frame_name(struct arena *arena, const char *name)
{
    char *copy = arena_printf(arena, "%s", *name ? name : "[unnamed]");
    for (char *separator = copy; (separator = strchr(separator, ';'));)
        *separator = ':';
    return copy;
}

static void write_stack(struct folding *folding, const char *leaf, int64_t time_ns)
{
    folding->unwritten_ns += time_ns;
    if (folding->unwritten_ns < 1000)
        return;
    for (size_t i = 0; i < folding->depth; i++)
        print(folding->out, STYLE_PLAIN, "%s%s", i ? ";" : "", folding->frames[i]);
    print_line(folding->out, STYLE_PLAIN, "%s%s %" PRId64, *leaf && folding->depth ? ";" : "", leaf,
               folding->unwritten_ns / 1000);
    folding->unwritten_ns %= 1000;
}

/* A frame for each statement, with its callees inside. Gives the time that they took. */
static int64_t write_statements(struct folding *folding, const struct span *load)
{
    struct arena arena = {0};
    struct body_view view =
        bodies_of_load(&arena, &folding->analysis->bodies, &folding->analysis->profile, load);
    int64_t written_ns = 0;
    folding->depth++;
    for (size_t i = 0; i < view.line_count && view.lines[i].self_ns >= LEAST_SHOWN_LINE_NS; i++) {
        const struct body_line *line = &view.lines[i];
        const char *name = body_line_place(&arena, line);
        /* In brackets, since a frame that ends in a number would pass for a differential count. */
        if (line->source)
            name = arena_printf(&arena, "%s (%s)", name, line->source);
        folding->frames[folding->depth - 1] = frame_name(&arena, name);
        int64_t own_ns = line->self_ns;
        for (size_t j = 0; j < line->call_count; j++) {
            write_stack(folding, frame_name(&arena, line->calls[j].callee->name),
                        line->calls[j].self_ns);
            own_ns -= line->calls[j].self_ns;
        }
        write_stack(folding, "", own_ns);
        written_ns += line->self_ns;
    }
    folding->depth--;
    arena_free(&arena);
    return written_ns;
}

static void write_track(struct folding *folding, const struct track *track, size_t base)
{
    size_t count;
    struct tree_node *nested = nesting_of(track, &count);
    for (const struct tree_node *tree_node = nested; tree_node < nested + count; tree_node++) {
        folding->depth = base + tree_node->depth;
        if (tree_node->span)
            folding->frames[folding->depth - 1] =
                frame_name(&folding->out->arena, tree_node->span->name);
        int64_t in_statements_ns = tree_node->span ? write_statements(folding, tree_node->span) : 0;
        write_stack(folding, tree_node->span ? "" : "[importlib]",
                    tree_node->self_ns - in_statements_ns);
        write_stack(folding, "[gc]", tree_node->gc_ns);
        write_stack(folding, "[lock]", tree_node->lock_ns);
    }
    free(nested);
}

void export_folded(struct output *out, const struct report *report)
{
    const struct profile *profile = &report->analysis->profile;
    struct folding folding = {.out = out, .analysis = report->analysis};
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        folding.frames[0] = arena_printf(&out->arena, "[process %" PRId64 "]", process->pid);
        for (size_t j = 0; j < process->track_count; j++)
            write_track(&folding, process->tracks[j], profile->process_count > 1);
        folding.depth = profile->process_count > 1;
        write_stack(&folding, "[repeated]", process_counted_ns(process));
    }
    /* The format has no comments. */
    struct output messages = output_to(stderr);
    print_alerts(&messages, &report->analysis->evidence.alerts);
    print_notes(&messages, &report->analysis->notes);
    output_close(&messages, 0);
}
