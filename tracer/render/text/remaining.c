#include "render/remaining.h"
#include "base/words.h"
#include "render/text/parts.h"

static const char indent[] = "            ";

static void print_subcommands(struct output *out, const struct subcommands *found)
{
    struct arena *arena = &out->arena;
    print_heading(out, "Load subcommands on demand");
    print(out, STYLE_PLAIN, "%10s  ", words_time(arena, found->saved.time_ns));
    print_line(out, STYLE_PLAIN, "%s:%lld loads %s of %s commands", found->file,
               (long long)found->line, words_count(arena, (int64_t)found->count, "module"),
               found->framework);
    const char *alone =
        found->alone_ns == found->saved.time_ns
            ? ""
            : arena_printf(
                  arena,
                  " These figures are on top of the deferrals above. Without those, it saves %s.",
                  words_time(arena, found->alone_ns));
    print_wrapped(out, STYLE_DIM, indent,
                  arena_printf(arena,
                               "That is saved when none of them is needed. When one is, the saving "
                               "is typically %s, and %s for the costliest.%s",
                               words_time(arena, found->typical_ns),
                               words_time(arena, found->least_ns), alone));
    print_wrapped(out, STYLE_PLAIN, indent, found->advice);
}

void print_remaining(struct output *out, const struct remaining *remaining, const char *heading,
                     size_t most)
{
    if (remaining->count)
        print_heading(out, "%s", heading);
    for (size_t i = 0; i < remaining->count && i < most; i++) {
        const struct remaining_cost *cost = &remaining->costs[i];
        print(out, STYLE_PLAIN, "%10s  ", words_time(&out->arena, cost->cost.time_ns));
        print(out, STYLE_NAME, "%s", cost->name);
        print(out, STYLE_PLAIN, " at %s:%lld", cost->file, (long long)cost->line);
        if (cost->other_statements)
            print(out, STYLE_PLAIN, " and %s",
                  words_count(&out->arena, (int64_t)cost->other_statements, "other place"));
        print_newline(out);
        print_wrapped(out, STYLE_DIM, indent, cost->reason);
        print_wrapped(out, STYLE_PLAIN, indent, cost->advice);
    }
    if (remaining->count > most)
        print_line(out, STYLE_DIM, "  and %zu more, which --json lists", remaining->count - most);
    if (remaining->subcommands.count)
        print_subcommands(out, &remaining->subcommands);
}
