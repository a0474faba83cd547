#include "render/text/summary.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/activity.h"
#include "analysis/describe.h"
#include "analysis/failures.h"
#include "analysis/graph/savings.h"
#include "analysis/threads.h"
#include "base/table.h"
#include "render/text/parts.h"

enum {
    NAMES_WIDTH = 30,
    HOT_HITS = 1000
};

/* Each of these gives a sentence, or NULL if there is nothing worth a line. */

static const char *about_optional_imports(struct arena *arena, const struct analysis *analysis)
{
    size_t count, probes = 0, shown = 0;
    struct failure *failures = failures_find(&analysis->profile, &count);
    const char *names = "";
    int64_t time_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const struct span *import = failures[i].import;
        /* Every start of Python looks for sitecustomize. */
        if (failures[i].kind != FAILURE_OPTIONAL || arg_is(import->args, KEY_IMPORTER, "site"))
            continue;
        const struct string_list *missing = arg_list(import->args, KEY_MISSING);
        time_ns += missing->count ? 0 : failures[i].total_ns;
        probes++;
        const char *name = arena_printf(arena, "%s%s%s", import->name, missing->count ? "." : "",
                                        missing->count ? missing->items[0] : "");
        if (strlen(names) + strlen(name) <= NAMES_WIDTH && !strstr(names, name)) {
            names = arena_printf(arena, "%s%s %s", names, shown ? "," : ":", name);
            shown++;
        }
    }
    free(failures);
    return probes ? arena_printf(arena, "%s found nothing, in %s%s%s",
                                 words_count(arena, (int64_t)probes, "optional import"),
                                 words_time(arena, time_ns), names,
                                 shown && probes > shown ? ", ..." : "")
                  : NULL;
}

static const char *about_bytecode(struct arena *arena, const struct analysis *analysis)
{
    size_t count, unsaved = 0;
    const struct module **modules = activity_compiled(&analysis->profile, &count);
    int64_t time_ns = 0;
    for (size_t i = 0; i < count; i++) {
        unsaved += !arg_flag(modules[i]->span->args, KEY_BYTECODE_SAVED);
        time_ns += modules[i]->phase_ns[PHASE_COMPILE];
    }
    free(modules);
    return count ? arena_printf(
                       arena, "%s compiled in %s; %s", words_count(arena, (int64_t)count, "module"),
                       words_time(arena, time_ns),
                       unsaved ? arena_printf(arena, "%zu will be again on the next run", unsaved)
                               : "the next run will have the bytecode")
                 : NULL;
}

static const char *about_startup(struct arena *arena, const struct analysis *analysis)
{
    size_t count;
    struct startup_file *files = activity_startup(&analysis->profile, &count);
    int64_t time_ns = 0;
    for (size_t i = 0; i < count; i++)
        time_ns += files[i].total_ns;
    const char *text = NULL;
    if (count && saving_is_notable(analysis, time_ns))
        text = arena_printf(arena, "%s%s took %s before the program began", files[0].span->name,
                            count > 1 ? arena_printf(arena, " and %zu more", count - 1) : "",
                            words_time(arena, time_ns));
    free(files);
    return text;
}

static const char *about_threads(struct arena *arena, const struct analysis *analysis)
{
    struct thread_counts counts = threads_count(&analysis->profile);
    const char *parts[3];
    size_t count = 0;
    if (counts.threads > counts.processes)
        parts[count++] = words_count(arena, (int64_t)counts.threads, "thread");
    if (counts.greenlets)
        parts[count++] = words_count(arena, (int64_t)counts.greenlets, "further greenlet");
    if (counts.sub_interpreters)
        parts[count++] = words_count(arena, (int64_t)counts.sub_interpreters, "sub-interpreter");
    return count ? arena_printf(arena, "imports ran in %s", words_list(arena, parts, count, "and"))
                 : NULL;
}

static const char *about_pauses(struct arena *arena, const struct analysis *analysis)
{
    const int64_t *phase_ns = analysis->profile.phase_ns;
    if (!saving_is_notable(analysis, phase_ns[PHASE_LOCK]))
        return NULL;
    return arena_printf(arena, "threads waited %s for each other's imports",
                        words_time(arena, phase_ns[PHASE_LOCK]));
}

static const char *about_effects(struct arena *arena, const struct analysis *analysis)
{
    static const struct {
        const char *kind, *noun;
    } kinds[] = {{"subprocess", "subprocess"}, {"socket", "socket call"}, {"dns", "DNS look-up"},
                 {"thread", "thread"},         {"dlopen", "dlopen call"}, {"file", "data file"}};
    size_t count;
    const struct span **effects = profile_spans(&analysis->profile, CATEGORY_EFFECT, &count);
    const char *text = NULL;
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        int64_t times = 0;
        for (size_t i = 0; i < count; i++)
            times += arg_is(effects[i]->args, KEY_KIND, kinds[k].kind);
        if (times)
            text = arena_printf(arena, "%s %s",
                                text ? arena_printf(arena, "%s,", text) : "side effects:",
                                words_count(arena, times, kinds[k].noun));
    }
    free(effects);
    return text;
}

static const char *about_lazy(struct arena *arena, const struct analysis *analysis)
{
    size_t count, reified = 0;
    struct lazy_import *lazy = activity_lazy(&analysis->profile, &count);
    for (size_t i = 0; i < count; i++)
        reified += lazy[i].reification != NULL;
    free(lazy);
    return count ? arena_printf(arena, "%s, %zu reified",
                                words_count(arena, (int64_t)count, "lazy import"), reified)
                 : NULL;
}

static const char *about_hits(struct arena *arena, const struct analysis *analysis)
{
    size_t count;
    const struct statement **statements = activity_hits(&analysis->profile, &count);
    const char *text = NULL;
    if (count && statements[0]->hits >= HOT_HITS)
        text = arena_printf(arena, "%s imported %s again %s",
                            place_of_span(arena, statements[0]->span), statements[0]->target,
                            words_count(arena, statements[0]->hits, "time"));
    free(statements);
    return text;
}

void print_pointers(struct output *out, const struct analysis *analysis)
{
    static const struct {
        const char *option;
        const char *(*describe)(struct arena *arena, const struct analysis *analysis);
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
        const char *sentence = pointers[i].describe(&out->arena, analysis);
        if (sentence)
            table_add(&table, (struct row){{pointers[i].option, sentence}});
    }
    if (table.row_count) {
        print_heading(out, "Also");
    }
    table_print(out, &table, 0);
}
