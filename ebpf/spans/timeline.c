#include "ebpf/spans/timeline.h"

#include <asm/unistd.h>
#include <stdlib.h>
#include <string.h>

#include "ebpf/python/line_table.h"
#include "ebpf/spans/handlers.h"

static const char *const syscall_names[] = {
#define SYSCALL(name, argument) [__NR_##name] = #name,
#include "ebpf/probes/syscalls.inc"
#undef SYSCALL
};

static struct thread *thread_of(struct timeline *timeline, uint32_t id)
{
    struct lookup_key key = {.first = id};
    struct thread *thread = lookup_get(&timeline->threads_by_id, key);
    if (!thread) {
        thread = arena_array(&timeline->arena, 1, sizeof *thread);
        thread->own.clock = (struct track_clock){id, timeline->start_ns};
        thread->latest = &thread->own;
        lookup_put(&timeline->threads_by_id, key, thread);
        APPEND(timeline->tracks, timeline->track_count, &thread->own);
    }
    return thread;
}

struct track_clock *timeline_main_clock(struct timeline *timeline)
{
    return &thread_of(timeline, (uint32_t)timeline->writer->pid)->own.clock;
}

static void end_finished_spans(struct timeline *timeline, struct open_track *track)
{
    if (module_has_run(track, track_top(track)))
        track_pop(timeline, track);
    import_end_inferred(timeline, track, NULL);
}

/* Greenlets are told apart by their Python frames. A track whose only span is an import from C
 * code, with no frame beneath it, cannot be matched to a greenlet yet. */
static bool is_waiting_for_frames(const struct open_track *track)
{
    return track->depth == 1 && track->spans->stack_pointer && !track->spans->frame;
}

static struct open_track *find_track(struct thread *thread, uint64_t greenlet)
{
    struct open_track *waiting = NULL;
    for (struct open_track *track = &thread->own; track; track = track->next) {
        if (track->depth > 0 && track->greenlet == greenlet)
            return track;
        if (is_waiting_for_frames(track))
            waiting = track;
    }
    return waiting;
}

static struct open_track *unused_track(struct timeline *timeline, struct thread *thread)
{
    for (struct open_track *track = &thread->own;; track = track->next) {
        step_end_unwatched(timeline, track);
        import_end_inferred(timeline, track, NULL);
        if (track->depth == 0)
            return track;
        if (!track->next) {
            track->next = arena_array(&timeline->arena, 1, sizeof *track);
            track->next->clock.id = FIRST_SYNTHETIC_TRACK + timeline->synthetic_tracks++;
            APPEND(timeline->tracks, timeline->track_count, track->next);
            writer_metadata(timeline->writer, METADATA_THREAD_NAME, &track->next->clock,
                            timeline->start_ns);
            writer_string(timeline->writer, KEY_NAME, "greenlet");
            writer_done(timeline->writer);
        }
    }
}

/* Greenlets share addresses on the C stack, but not Python frames. */
static struct open_span *find_call(struct thread *thread, const struct record *record)
{
    for (struct open_track *track = &thread->own; track; track = track->next)
        for (size_t i = track->depth; i-- > 0;) {
            struct open_span *span = &track->spans[i];
            if (span->stack_pointer == record->stack_pointer && span->frame == record->frame) {
                thread->latest = track;
                return span;
            }
        }
    return NULL;
}

static void add_return(struct timeline *timeline, struct thread *thread, const struct event *event)
{
    struct open_span *call = find_call(thread, event->record);
    if (!call && event->record->value == POINT_STEP_RETURN)
        timeline->stray_return_cost_ns += event->record->cost_ns;
    else if (!call)
        timeline->repeat_cost_ns += event->record->cost_ns;
    if (!call)
        return;
    struct open_track *track = thread->latest;
    struct open_span *module = call < track_top(track) ? call + 1 : NULL;
    /* A load that is still open, with its body not run to the end, is what made the import fail. */
    if (module && call->category == CATEGORY_IMPORT && event_has(event, FLAG_FAILED) &&
        module->category == CATEGORY_MODULE && module->found && !module_has_run(track, module))
        module->failure = failure_of(event);
    track_pop_above(timeline, track, call);
    track->latest_ns = event->record->time_ns;
    if (call->category == CATEGORY_IMPORT)
        import_return(timeline, track, event);
    else
        step_return(timeline, track, event);
}

static void add_syscall(struct timeline *timeline, struct open_track *track,
                        const struct record *record)
{
    const struct open_span *top = track_top(track);
    if (!top || record->number >= COUNT_OF(syscall_names) || !syscall_names[record->number])
        return;
    /* An inferred import lingers after its last module, until something else happens. */
    if (top->import.inferred && !top->import.awaits_module) {
        if (track->depth == 1)
            return;
        import_end_inferred(timeline, track, NULL);
    }
    struct event event;
    event_decode(&event, record, &timeline->strings, timeline->writer->pid);
    if (event.fields[FIELD_PATH] && !*event.fields[FIELD_PATH])
        return; /* the C library's fstat */
    track_begin_all(timeline, track);
    writer_event(timeline->writer, 'X', CATEGORY_SYSCALL,
                 text_from_string(syscall_names[record->number]), &track->clock, record->time_ns,
                 record->time_ns + record->cost_ns);
    writer_string(timeline->writer, KEY_PATH, event.fields[FIELD_PATH]);
    writer_integer(timeline->writer, KEY_RESULT, record->value);
    writer_done(timeline->writer);
}

static void add_to_track(struct timeline *timeline, struct thread *thread,
                         const struct event *event)
{
    const struct record *record = event->record;
    bool is_end = record->kind == RECORD_FINDER_END || record->kind == RECORD_LOAD_END;
    struct open_track *track = find_track(thread, record->greenlet);
    if (!track && is_end)
        return;
    thread->latest = track = track ? track : unused_track(timeline, thread);
    track->greenlet = record->greenlet;
    if (record->kind == RECORD_STEP && step_is_duplicate(track, event))
        return;
    if (record->kind == RECORD_IMPORT || record->kind == RECORD_STEP) {
        track_pop_finished(timeline, track, record);
        import_end_inferred(timeline, track, event);
    }
    if (record->kind == RECORD_IMPORT)
        import_start(timeline, track, event);
    else if (record->kind == RECORD_STEP)
        step_start(timeline, track, event);
    else if (record->kind == RECORD_FINDER)
        finder_start(timeline, track, event);
    else if (record->kind == RECORD_FINDER_END)
        finder_end(timeline, track, event);
    else if (record->kind == RECORD_LOAD_END)
        load_end(timeline, track, event);
}

static void notice_main(struct timeline *timeline, const struct event *event)
{
    const char *importer = event->fields[FIELD_IMPORTER], *file = event->fields[FIELD_FILE];
    if (!timeline->main_file && importer && file && *file != '<' &&
        strcmp(importer, "__main__") == 0)
        timeline->main_file = file;
}

void timeline_abandon(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->track_count; i++)
        track_abandon(timeline, timeline->tracks[i]);
}

void timeline_add(struct timeline *timeline, const struct record *record)
{
    if (record->lost > timeline->lost) {
        timeline->lost = record->lost;
        timeline_abandon(timeline);
    }
    struct thread *thread = thread_of(timeline, record->thread);
    if (record->kind == RECORD_LINES) {
        struct line_table table = {(const uint8_t *)(record + 1), record->length,
                                   (int)record->value, timeline->old_line_tables};
        thread->line = line_table_find(table, record->number);
    } else if (record->kind == RECORD_SYSCALL) {
        add_syscall(timeline, thread->latest, record);
    } else if (record->kind != RECORD_IMPORT || !timeline->ignores_imports) {
        struct event event;
        event_decode(&event, record, &timeline->strings, timeline->writer->pid);
        event.line = record->flags & FLAG_SITE ? thread->line : 0;
        notice_main(timeline, &event);
        if (record->kind == RECORD_RETURN)
            add_return(timeline, thread, &event);
        else
            add_to_track(timeline, thread, &event);
    }
}

void timeline_ignore_imports(struct timeline *timeline)
{
    timeline->ignores_imports = true;
    for (size_t i = 0; i < timeline->track_count; i++) {
        struct open_track *track = timeline->tracks[i];
        for (size_t j = 0; j < track->depth; j++)
            track->spans[j].import.inferred = track->spans[j].category == CATEGORY_IMPORT;
    }
}

/* The child has the same frames at the same addresses, so its records fit the copies. */
void timeline_inherit(struct timeline *child, struct timeline *parent, uint32_t forking_thread)
{
    const struct open_track *from = thread_of(parent, forking_thread)->latest;
    struct open_track *to = &thread_of(child, (uint32_t)child->writer->pid)->own;
    to->greenlet = from->greenlet;
    for (size_t i = 0; i < from->depth; i++)
        track_push(to, open_span_inherit(&from->spans[i], &child->strings, child->start_ns));
}

void timeline_end_idle(struct timeline *timeline, uint64_t idle_since_ns)
{
    for (size_t i = 0; i < timeline->track_count; i++)
        if (timeline->tracks[i]->latest_ns < idle_since_ns)
            end_finished_spans(timeline, timeline->tracks[i]);
    repeats_write(&timeline->repeats, timeline->writer, writer_now_ns());
}

void timeline_finish(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->track_count; i++) {
        end_finished_spans(timeline, timeline->tracks[i]);
        track_begin_all(timeline, timeline->tracks[i]);
    }
    repeats_write(&timeline->repeats, timeline->writer, writer_now_ns());
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->track_count; i++) {
        struct open_track *track = timeline->tracks[i];
        while (track->depth > 0)
            open_span_free(&track->spans[--track->depth]);
        free(track->spans);
    }
    free((void *)timeline->tracks);
    arena_free(&timeline->arena);
    lookup_free(&timeline->threads_by_id);
    lookup_free(&timeline->loaded);
    lookup_free(&timeline->repeats.sites);
    arena_free(&timeline->repeats.arena);
    strings_free(&timeline->strings);
}
