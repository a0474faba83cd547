#include "render/text/sections.h"

#include <inttypes.h>

#include "analysis/describe.h"
#include "base/table.h"

static const char *during(const struct span *span)
{
    return span->module ? span->module->name : "the program";
}

/* NULL, which hides the column, unless there are several processes. */
static const char *pid_cell(struct arena *arena, const struct report *report,
                            const struct span *span)
{
    return report->answer->overview.analysis->profile.process_count > 1
               ? arena_printf(arena, "%" PRId64, span->track->process->pid)
               : NULL;
}

size_t section_failures(struct output *out, const struct report *report, size_t rows)
{
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{.heading = "cost"},
                                      {.heading = "times"},
                                      {"kind", true, STYLE_PLAIN},
                                      {"where", true, STYLE_NAME},
                                      {"error", true, STYLE_PLAIN}}};
    const struct activity *activity = report->answer->activity;
    for (const struct failure *failure = activity->failures;
         failure < activity->failures + activity->failure_count && table.row_count < rows;
         failure++)
        table_add(
            &table,
            (struct row){{words_time(arena, failure->total_ns),
                          words_count(arena, failure->count, ""), failure_kind_names[failure->kind],
                          place_of_span(arena, failure->import), words_failure(arena, failure)}});
    table_print(out, &table, activity->failure_count);
    return activity->failure_count;
}

size_t section_bytecode(struct output *out, const struct report *report, size_t rows)
{
    struct table table = {.columns = {{.heading = "compiling"},
                                      {"bytecode", true, STYLE_PLAIN},
                                      {"next run", true, STYLE_PLAIN},
                                      {"module", true, STYLE_NAME}}};
    const struct activity *activity = report->answer->activity;
    for (size_t i = 0; i < activity->compiled_count && i < rows; i++) {
        const struct args *args = activity->compiled[i]->span->args;
        table_add(
            &table,
            (struct row){{words_time(&out->arena, activity->compiled[i]->phase_ns[PHASE_COMPILE]),
                          arg_text(args, KEY_BYTECODE),
                          arg_flag(args, KEY_BYTECODE_SAVED) ? "cached" : "compiles again",
                          activity->compiled[i]->name}});
    }
    table_print(out, &table, activity->compiled_count);
    return activity->compiled_count;
}

size_t section_startup(struct output *out, const struct report *report, size_t rows)
{
    struct table table = {
        .columns = {{.heading = "total"}, {.heading = "runs"}, {"file", true, STYLE_NAME}}};
    const struct activity *activity = report->answer->activity;
    for (size_t i = 0; i < activity->startup_count && i < rows; i++)
        table_add(&table, (struct row){{words_time(&out->arena, activity->startup[i].total_ns),
                                        words_count(&out->arena, activity->startup[i].runs, ""),
                                        activity->startup[i].path}});
    table_print(out, &table, activity->startup_count);
    return activity->startup_count;
}

static const char *pause_cell(struct arena *arena, const struct span *span)
{
    if (span->category == CATEGORY_GC)
        return arena_printf(arena, "collection of generation %" PRId64,
                            arg_number(span->args, KEY_GENERATION));
    return span->name[0] ? arena_printf(arena, "wait for %s", span->name)
                         : "wait for the global import lock";
}

size_t section_pauses(struct output *out, const struct report *report, size_t rows)
{
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{.heading = "time"},
                                      {.heading = "pid"},
                                      {"pause", true, STYLE_PLAIN},
                                      {"during", true, STYLE_NAME},
                                      {"in", true, STYLE_PLAIN}}};
    const struct activity *activity = report->answer->activity;
    for (size_t i = 0; i < activity->pause_count && i < rows; i++) {
        const struct span *span = activity->pauses[i];
        bool threaded = span->track->process->track_count > 1;
        table_add(&table,
                  (struct row){{words_time(arena, span_duration(span)),
                                pid_cell(arena, report, span), pause_cell(arena, span),
                                during(span), threaded ? words_track(arena, span->track) : NULL}});
    }
    table_print(out, &table, activity->pause_count);
    return activity->pause_count;
}

size_t section_effects(struct output *out, const struct report *report, size_t rows)
{
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{.heading = "pid"},
                                      {"during", true, STYLE_PLAIN},
                                      {"where", true, STYLE_NAME},
                                      {"effect", true, STYLE_PLAIN}}};
    const struct activity *activity = report->answer->activity;
    for (size_t i = 0; i < activity->effect_count && i < rows; i++)
        table_add(&table, (struct row){{pid_cell(arena, report, activity->effects[i]),
                                        during(activity->effects[i]),
                                        words_site(arena, activity->effects[i]),
                                        words_effect(arena, activity->effects[i])}});
    table_print(out, &table, activity->effect_count);
    return activity->effect_count;
}

static const char *reification_cell(struct arena *arena, const struct span *import)
{
    if (!import)
        return "never";
    return arena_printf(arena, "by %s, %s into the run%s%s", place_of_span(arena, import),
                        words_time(arena, import->start_ns - import->track->process->start_ns),
                        import->module ? ", while importing " : "",
                        import->module ? import->module->name : "");
}

size_t section_lazy(struct output *out, const struct report *report, size_t rows)
{
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{.heading = "cost"},
                                      {"declared", true, STYLE_NAME},
                                      {"statement", true, STYLE_PLAIN},
                                      {"reified", true, STYLE_PLAIN}}};
    const struct activity *activity = report->answer->activity;
    for (size_t i = 0; i < activity->lazy_count && i < rows; i++) {
        const struct span *import = activity->lazy[i].reification;
        table_add(&table, (struct row){{import ? words_time(arena, span_duration(import)) : NULL,
                                        place_of_span(arena, activity->lazy[i].declaration),
                                        words_import(arena, activity->lazy[i].declaration),
                                        reification_cell(arena, import)}});
    }
    table_print(out, &table, activity->lazy_count);
    return activity->lazy_count;
}

size_t section_hits(struct output *out, const struct report *report, size_t rows)
{
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{.heading = "hits"},
                                      {"where", true, STYLE_NAME},
                                      {"statement", true, STYLE_PLAIN}}};
    const struct activity *activity = report->answer->activity;
    for (size_t i = 0; i < activity->hit_count && i < rows; i++)
        table_add(&table, (struct row){{words_count(arena, activity->hits[i]->hits, ""),
                                        place_of_span(arena, activity->hits[i]->span),
                                        words_import(arena, activity->hits[i]->span)}});
    table_print(out, &table, activity->hit_count);
    return activity->hit_count;
}
