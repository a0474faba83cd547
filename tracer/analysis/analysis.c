#include "analysis/analysis.h"

#include <stdlib.h>
#include <string.h>

void analysis_note(struct analysis *analysis, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *note = arena_vprintf(&analysis->arena, format, values);
    va_end(values);
    APPEND(analysis->notes, analysis->note_count, note);
}

bool analysis_is_log(const struct analysis *analysis)
{
    return process_is_log(analysis->profile.processes[0]);
}

bool analysis_has_hits(const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->profile.process_count; i++)
        if (arg_is(analysis->profile.processes[i]->header, KEY_HITS, "none"))
            return false;
    return !analysis_is_log(analysis) || analysis->profile.hits > 0;
}

static void note_recorders(struct analysis *analysis)
{
    struct lookup said = {0};
    for (size_t i = 0; i < analysis->profile.process_count; i++) {
        struct process *process = analysis->profile.processes[i];
        for (size_t j = 0; j < process->note_count; j++) {
            const char *message = arg_text(process->notes[j].args, KEY_MESSAGE);
            struct lookup_key key = {.first = (uintptr_t)message};
            if (message && !lookup_get(&said, key)) {
                lookup_put(&said, key, process);
                analysis_note(analysis, "%s", message);
            }
        }
    }
    lookup_free(&said);
}

static void note_gaps(struct analysis *analysis)
{
    const struct profile *profile = &analysis->profile;
    size_t cut_short = 0, at_limit = 0, unmatched = 0, unaudited = 0;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        cut_short += !process->end_reason && !process_is_log(process);
        at_limit += process->end_reason && strcmp(process->end_reason, "size-limit") == 0;
        unmatched += process->unmatched_ends;
        unaudited +=
            arg_is(process->header, KEY_RECORDER, "hook") && !arg_flag(process->header, KEY_AUDIT);
    }
    if (cut_short && profile->process_count == 1)
        analysis_note(analysis, "The trace has no ending: the process was killed, left through "
                                "os._exit or is still running.");
    else if (cut_short)
        analysis_note(analysis,
                      "The trace has no ending for %zu of %zu processes: they were killed, left "
                      "through os._exit or are still running.",
                      cut_short, profile->process_count);
    if (at_limit)
        analysis_note(analysis,
                      "Recording stopped at the size limit, so later imports are missing.");
    if (unmatched)
        analysis_note(analysis, "Spans left out because their beginning is missing: %zu.",
                      unmatched);
    if (analysis->trace->skipped_files)
        analysis_note(analysis, "Files left out because they hold no event: %zu.",
                      analysis->trace->skipped_files);
    if (unaudited)
        analysis_note(analysis, "The audit hook was off, so side effects were not watched.");
    if (!analysis_has_hits(analysis))
        analysis_note(analysis, "Cached imports were not recorded, so only first importers are "
                                "known, and retained time and savings are upper bounds.");
}

struct analysis *analysis_build(const struct trace *trace, const struct process *only)
{
    struct analysis *analysis = memory_array(1, sizeof *analysis);
    analysis->trace = trace;
    profile_build(&analysis->profile, trace, only);
    graph_build(&analysis->graph, &analysis->profile);
    note_recorders(analysis);
    note_gaps(analysis);
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    graph_free(&analysis->graph);
    profile_free(&analysis->profile);
    free(analysis->notes);
    arena_free(&analysis->arena);
    free(analysis);
}

struct link *chain_to(const struct span *span, size_t *count)
{
    struct link *links = NULL;
    *count = 0;
    for (; span; span = span->parent) {
        if (span->category == CATEGORY_MODULE) {
            struct link link = {NULL, span};
            if (span->parent && span->parent->category == CATEGORY_IMPORT)
                link.import = span = span->parent;
            APPEND(links, *count, link);
        } else if (span->category == CATEGORY_IMPORT) {
            APPEND(links, *count, (struct link){span, NULL});
        }
    }
    for (size_t i = 0; i < *count / 2; i++) {
        struct link outer = links[*count - 1 - i];
        links[*count - 1 - i] = links[i];
        links[i] = outer;
    }
    return links;
}
