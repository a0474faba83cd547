#include "render/text/commands.h"

#include <inttypes.h>

#include "analysis/describe.h"
#include "base/table.h"
#include "render/text/sections.h"

static const char *site_cell(struct arena *arena, const struct span *span)
{
    if (span->category != CATEGORY_MODULE || process_is_log(span->track->process))
        return NULL;
    const struct span *import = link_ending_at(span).import;
    return import ? words_site(arena, import) : "run without an import";
}

static struct row row_for(struct arena *arena, const struct tree_row *row)
{
    const struct span *span = row->span;
    enum module_state state = row->state;
    const char *remark = state == MODULE_NOT_FOUND ? " (not found)"
                         : state != MODULE_LOADED
                             ? arena_printf(arena, " (%s)", module_state_names[state])
                         : span->inherited ? " (inherited)"
                                           : "";
    int64_t interpreter = span_interpreter(span);
    if (interpreter && (!span->module || span_interpreter(span->module) != interpreter))
        remark = arena_printf(arena, "%s (interpreter %" PRId64 ")", remark, interpreter);
    return (struct row){{
        words_time(arena, span_duration(span)),
        words_time(arena, row->self_ns),
        row->retained ? words_time(arena, row->retained->time_ns) : NULL,
        arena_printf(arena, "%*s%s%s", 2 * (int)row->depth, "", span->name, remark),
        site_cell(arena, span),
    }};
}

static void print_track(struct output *out, const struct profile *profile,
                        const struct tree_track *shown)
{
    const struct track *track = shown->track;
    struct table table = {.columns = {{.heading = "total"},
                                      {.heading = "self"},
                                      {.heading = "retained"},
                                      {"module", true, STYLE_NAME},
                                      {"imported at", true, STYLE_DIM}}};
    for (size_t i = 0; i < shown->count; i++)
        table_add(&table, row_for(&out->arena, &shown->rows[i]));
    const struct process *process = track->process;
    print_newline(out);
    if (profile->process_count > 1 || process->track_count > 1)
        print_line(out, STYLE_HEADING, "Process %" PRId64 ", %s", process->pid,
                   words_track(&out->arena, track));
    table_print(out, &table, 0);
}

void print_tree(struct output *out, const struct tree_answer *answer)
{
    const struct analysis *analysis = answer->overview.analysis;
    print_headline(out, &answer->overview);
    for (size_t i = 0; i < answer->track_count; i++)
        print_track(out, &analysis->profile, &answer->tracks[i]);
    if (answer->hidden) {
        print_newline(out);
        print_line(out, STYLE_DIM, "Not shown: %s under %.3g ms. --min-ms sets the threshold.",
                   words_count(&out->arena, answer->hidden, "module"), answer->least_ns / 1e6);
    }
    print_notes(out, &analysis->notes);
}
