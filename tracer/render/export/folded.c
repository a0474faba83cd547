#include "render/export/export.h"

#include <inttypes.h>
#include <string.h>

#include "render/text/alerts.h"
#include "render/text/parts.h"
#include "trace/read/builder.h"

static const char *frame_name(struct arena *arena, const char *name)
{
    char *copy = arena_printf(arena, "%s", *name ? name : "[unnamed]");
    for (char *separator = copy; (separator = strchr(separator, ';'));)
        *separator = ':';
    return copy;
}

void export_folded(struct output *out, const struct stacks_answer *answer)
{
    const char *names[TRACE_MOST_DEPTH + 3];
    int64_t unwritten_ns = 0; /* carried from line to line, so that rounding loses nothing */
    for (size_t i = 0; i < answer->count; i++) {
        const struct stack_frame *frame = &answer->frames[i];
        names[frame->depth] = frame_name(&out->arena, frame->name);
        unwritten_ns += frame->self_ns;
        if (unwritten_ns < 1000)
            continue;
        for (size_t j = 0; j <= frame->depth; j++)
            print(out, STYLE_PLAIN, "%s%s", j ? ";" : "", names[j]);
        print_line(out, STYLE_PLAIN, " %" PRId64, unwritten_ns / 1000);
        unwritten_ns %= 1000;
    }
    /* The format has no comments. */
    struct output messages = output_to(stderr);
    print_alerts(&messages, &answer->analysis->evidence.alerts);
    print_notes(&messages, &answer->analysis->notes);
    output_close(&messages, 0);
}
