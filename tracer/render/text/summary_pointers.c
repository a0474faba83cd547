#include "render/text/sections.h"

#include <string.h>

#include "analysis/activity.h"
#include "analysis/describe.h"
#include "base/table.h"
#include "render/text/parts.h"

enum {
    NAMES_WIDTH = 30
};

/* Each of these gives a sentence, or NULL if there is nothing worth a line. */

static const char *about_optional_imports(struct arena *arena, const struct activity *found)
{
    size_t count = found->optional_count, shown = 0;
    const char *names = "";
    for (size_t i = 0; i < count; i++) {
        const struct span *import = found->optional[i];
        const struct string_list *missing = arg_list(import->args, KEY_MISSING);
        const char *name = arena_printf(arena, "%s%s%s", import->name, missing->count ? "." : "",
                                        missing->count ? missing->items[0] : "");
        if (strlen(names) + strlen(name) <= NAMES_WIDTH && !strstr(names, name))
            names = arena_printf(arena, "%s%s %s", names, shown++ ? "," : ":", name);
    }
    if (!count)
        return NULL;
    return arena_printf(
        arena, "%s found nothing, in %s%s%s", words_count(arena, count, "optional import"),
        words_time(arena, found->optional_ns), names, shown && count > shown ? ", ..." : "");
}

static const char *about_bytecode(struct arena *arena, const struct activity *found)
{
    if (!found->compiled_count)
        return NULL;
    const char *next =
        found->unsaved_count
            ? arena_printf(arena, "%zu will be again on the next run", found->unsaved_count)
            : "the next run will have the bytecode";
    return arena_printf(arena, "%s compiled in %s; %s",
                        words_count(arena, found->compiled_count, "module"),
                        words_time(arena, found->compile_ns), next);
}

static const char *about_startup(struct arena *arena, const struct activity *found)
{
    if (!found->startup_is_notable)
        return NULL;
    size_t more = found->startup_count - 1;
    return arena_printf(arena, "%s%s took %s before the program began", found->startup->span->name,
                        more ? arena_printf(arena, " and %zu more", more) : "",
                        words_time(arena, found->startup_ns));
}

static const char *about_threads(struct arena *arena, const struct activity *found)
{
    struct thread_counts counts = found->threads;
    const char *parts[3];
    size_t count = 0;
    if (counts.threads > counts.processes)
        parts[count++] = words_count(arena, counts.threads, "thread");
    if (counts.greenlets)
        parts[count++] = words_count(arena, counts.greenlets, "further greenlet");
    if (counts.sub_interpreters)
        parts[count++] = words_count(arena, counts.sub_interpreters, "sub-interpreter");
    return count ? arena_printf(arena, "imports ran in %s", words_list(arena, parts, count, "and"))
                 : NULL;
}

static const char *about_pauses(struct arena *arena, const struct activity *found)
{
    if (!found->notable_lock_ns)
        return NULL;
    return arena_printf(arena, "threads waited %s for each other's imports",
                        words_time(arena, found->notable_lock_ns));
}

static const char *about_effects(struct arena *arena, const struct activity *found)
{
    static const struct {
        const char *kind, *noun;
    } kinds[] = {{"subprocess", "subprocess"}, {"socket", "socket call"}, {"dns", "DNS look-up"},
                 {"thread", "thread"},         {"dlopen", "dlopen call"}, {"file", "data file"}};
    const char *text = NULL;
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        int64_t times = 0;
        for (size_t i = 0; i < found->effect_count; i++)
            times += arg_is(found->effects[i]->args, KEY_KIND, kinds[k].kind);
        if (times)
            text = arena_printf(arena, "%s %s",
                                text ? arena_printf(arena, "%s,", text) : "side effects:",
                                words_count(arena, times, kinds[k].noun));
    }
    return text;
}

static const char *about_lazy(struct arena *arena, const struct activity *found)
{
    if (!found->lazy_count)
        return NULL;
    return arena_printf(arena, "%s, %zu reified",
                        words_count(arena, found->lazy_count, "lazy import"), found->reified_count);
}

static const char *about_hits(struct arena *arena, const struct activity *found)
{
    if (!found->hottest)
        return NULL;
    return arena_printf(arena, "%s imported %s again %s",
                        place_of_span(arena, found->hottest->span), found->hottest->target,
                        words_count(arena, found->hottest->hits, "time"));
}

void print_pointers(struct output *out, const struct activity *activity)
{
    static const struct {
        const char *option;
        const char *(*describe)(struct arena *arena, const struct activity *found);
    } pointers[] = {{"--show failures", about_optional_imports},
                    {"--show bytecode", about_bytecode},
                    {"--show startup", about_startup},
                    {"--show threads", about_threads},
                    {"--show pauses", about_pauses},
                    {"--show effects", about_effects},
                    {"--show lazy", about_lazy},
                    {"--show hits", about_hits}};
    struct table table = {.columns = {{NULL, true, STYLE_DIM}, {.left_aligned = true}}};
    for (size_t i = 0; i < COUNT_OF(pointers); i++) {
        const char *sentence = pointers[i].describe(&out->arena, activity);
        if (sentence)
            table_add(&table, (struct row){{pointers[i].option, sentence}});
    }
    if (table.row_count)
        print_heading(out, "Also");
    table_print(out, &table, 0);
}
