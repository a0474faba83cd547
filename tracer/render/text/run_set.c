
#include <string.h>

#include "render/text/parts.h"

enum {
    NAMES_WIDTH = 56
};

const char *words_run_set(struct arena *arena, const struct run_set *run_set)
{
    const char *text =
        arena_printf(arena, "%s importing %s", words_time(arena, run_set->total.median_ns),
                     words_count(arena, run_set->loaded_count, "module"));
    if (run_set->run_count == 1)
        return text;
    return arena_printf(arena, "%s, the median of %zu runs of %.1f to %s", text, run_set->run_count,
                        (double)run_set->total.least_ns / 1e6,
                        words_time(arena, run_set->total.most_ns));
}

static const char *names_of(struct arena *arena, const struct cause *cause)
{
    const char *text = cause->modules[0]->name;
    size_t shown = 1;
    for (; shown < cause->count && strlen(text) + strlen(cause->modules[shown]->name) < NAMES_WIDTH;
         shown++)
        text = arena_printf(arena, "%s, %s", text, cause->modules[shown]->name);
    if (shown == cause->count)
        return text;
    return arena_printf(arena, "%s and %s more", text,
                        words_count(arena, (int64_t)(cause->count - shown), ""));
}

static void print_cause(struct output *out, const struct run_set *run_set,
                        const struct cause *cause)
{
    const struct measured *first = cause->modules[0];
    print(out, STYLE_HEADING, "  %s", names_of(&out->arena, cause));
    if (!first->span) {
        print_line(out, STYLE_PLAIN, ": %s",
                   first->preloaded ? "loaded before tracing began"
                                    : "imported, but not seen to load");
        return;
    }
    print(out, STYLE_PLAIN, "  %s", words_time(&out->arena, cause->self_ns));
    if (first->state == MODULE_RAISED)
        print(out, STYLE_WARNING, ", and then it raised");
    else if (first->loaded_runs < run_set->run_count)
        print(out, STYLE_WARNING, ", in %zu of %zu runs", first->loaded_runs, run_set->run_count);
    print_newline(out);
    print_chain(out, 4, first->span);
}

void print_causes(struct output *out, const struct run_set *run_set, const struct causes *causes,
                  size_t rows)
{
    size_t hidden = 0;
    for (size_t i = 0; i < causes->count; i++)
        if (i < rows)
            print_cause(out, run_set, &causes->items[i]);
        else
            hidden += causes->items[i].count;
    if (hidden)
        print_line(out, STYLE_DIM, "  and %s, which --top %zu lists",
                   words_count(&out->arena, hidden, "more module"), causes->count);
}
