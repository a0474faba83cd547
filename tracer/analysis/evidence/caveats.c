#include "analysis/evidence/evidence.h"

#include "analysis/describe.h"

/* Each process has its own, and a server may have dozens of workers. Returns whether it merged. */
static bool note_probe_costs_together(struct notes *notes, const struct profile *profile)
{
    size_t count = 0;
    int64_t cost_us = 0;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        for (size_t j = 0; j < process->note_count; j++) {
            if (arg_is(process->notes[j].args, KEY_KIND, NOTE_PROBE_COST)) {
                count++;
                cost_us += arg_number(process->notes[j].args, KEY_COST_US);
            }
        }
    }
    if (count > 1)
        notes_add(notes, "The probes cost %zu processes an estimated %.1f ms together.", count,
                  (double)cost_us / 1000);
    return count > 1;
}

static void note_recorders(struct notes *notes, const struct profile *profile)
{
    bool merged = note_probe_costs_together(notes, profile);
    struct lookup said = {0};
    for (size_t i = 0; i < profile->process_count; i++) {
        struct process *process = profile->processes[i];
        for (size_t j = 0; j < process->note_count; j++) {
            const struct args *note = process->notes[j].args;
            if (merged && arg_is(note, KEY_KIND, NOTE_PROBE_COST))
                continue;
            const char *message = arg_text(note, KEY_MESSAGE);
            struct lookup_key key = lookup_key_of(message);
            if (message && !lookup_get(&said, key)) {
                lookup_put(&said, key, process);
                notes_add(notes, "%s", message);
            }
        }
    }
    lookup_free(&said);
}

static void note_gaps(struct notes *notes, const struct evidence *evidence,
                      const struct profile *profile)
{
    size_t cut_short = 0, at_limit = 0, unmatched = 0, unknown = 0, unaudited = 0;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct process *process = profile->processes[i];
        const struct process_ending *ending = &evidence->endings[i];
        /* The helpers of multiprocessing outlive every healthy program. */
        bool is_helper = process->parent && process->is_running && !ending->children.running_pid;
        cut_short += ending->kind == ENDING_UNKNOWN && !ending->dismissed && !is_helper &&
                     !ending->unwatched[UNWATCHED_LOG];
        at_limit += ending->kind == ENDING_CUT_SHORT && !ending->write_problem &&
                    !ending->unwatched[UNWATCHED_PROBES];
        unmatched += process->unmatched_ends;
        unknown += process->unknown_events;
        unaudited += arg_is(process->header, KEY_RECORDER, RECORDER_HOOK) &&
                     ending->unwatched[UNWATCHED_EFFECTS];
    }
    if (cut_short && profile->process_count == 1)
        notes_add(notes, "The trace has no ending: the process was killed, left through "
                         "os._exit or is still running.");
    else if (cut_short)
        notes_add(notes,
                  "The trace has no ending for %zu of %zu processes: they were killed, left "
                  "through os._exit or are still running.",
                  cut_short, profile->process_count);
    if (at_limit)
        notes_add(notes, "Recording stopped at the size limit, so later imports are missing.");
    if (unmatched)
        notes_add(notes, "Spans left out because their beginning is missing: %zu.", unmatched);
    if (unknown)
        notes_add(notes, "Events left out because this release does not know their kind: %zu.",
                  unknown);
    if (profile->trace->skipped_files)
        notes_add(notes, "Files left out because they hold no event: %zu.",
                  profile->trace->skipped_files);
    if (unaudited)
        notes_add(notes, "The audit hook was off, so side effects were not watched.");
    if (evidence->unwatched[UNWATCHED_STEPS])
        notes_add(notes, "The detail was `modules`, so finder and loader calls were not recorded, "
                         "and a module's time is not split into steps.");
    if (evidence->unwatched[UNWATCHED_HITS])
        notes_add(notes, "Cached imports were not recorded, so only first importers are "
                         "known, and retained time and savings are upper bounds.");
}

static const char *ending_note(struct arena *arena, const struct process_ending *ending)
{
    if (ending->kind == ENDING_EXEC_OTHER)
        return arena_printf(arena, "A process became %s with exec, and its trace ends there.",
                            ending->exec_target ? ending->exec_target : "another program");
    if (ending->kind == ENDING_INTERRUPTED && !ending->process->parent)
        return "The program was interrupted, so the trace holds what it had imported by then.";
    return NULL;
}

/* Workers that each load the application have much the same gap, so the widest stands for all. */
static void note_embedded_load(struct notes *notes, struct arena *arena,
                               const struct evidence *evidence)
{
    const struct process_ending *widest = evidence->endings;
    for (size_t i = 0; i < evidence->process_count; i++)
        if (evidence->endings[i].untimed_ns > widest->untimed_ns)
            widest = &evidence->endings[i];
    if (widest->untimed_ns > 0)
        notes_add(notes,
                  "%s embeds Python. Its load took %s, of which %s is a gap, in no span and no "
                  "total: its own work, and code that it compiled or called directly.",
                  widest->process->name ?: "The program", words_time(arena, widest->load_ns),
                  words_time(arena, widest->untimed_ns));
}

static void note_endings(struct notes *notes, const struct evidence *evidence)
{
    struct arena arena = {0};
    for (size_t i = 0; i < evidence->process_count; i++) {
        const char *note = ending_note(&arena, &evidence->endings[i]);
        if (note && !notes_has(notes, note))
            notes_add(notes, "%s", note);
    }
    note_embedded_load(notes, &arena, evidence);
    arena_free(&arena);
}

void caveats_add(struct notes *notes, const struct evidence *evidence,
                 const struct profile *profile)
{
    note_recorders(notes, profile);
    note_endings(notes, evidence);
    note_gaps(notes, evidence, profile);
    if (evidence->conditions.busy)
        notes_add(notes, "The machine was busy. All times leave out the waits for a core.");
}
