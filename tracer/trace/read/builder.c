#include "trace/read/builder.h"

#include <string.h>
#include <sys/param.h>

#include "trace/read/core_waits.h"
#include "trace/read/traceback_imports.h"
#include "trace/read/unredacted.h"

_Static_assert(TRACE_MOST_SPANS < 1 << 25, "widen span.index");

/* No sum of durations can overflow while all of them together stay below this. */
#define MOST_TOTAL_NS (INT64_C(1) << 60)

void builder_start(struct builder *builder)
{
    *builder = (struct builder){.trace = memory_array(1, sizeof *builder->trace)};
}

const char *builder_intern(struct builder *builder, const char *text)
{
    return strings_intern(&builder->trace->strings, text, strlen(text));
}

static struct arg *find_pending(struct builder *builder, enum key key)
{
    for (size_t i = 0; i < builder->pending_count; i++)
        if (builder->pending[i].key == key)
            return &builder->pending[i];
    return NULL;
}

void builder_set(struct builder *builder, struct arg arg)
{
    struct arg *slot = find_pending(builder, arg.key);
    *(slot ? slot : &builder->pending[builder->pending_count++]) = arg;
}

void builder_text(struct builder *builder, enum key key, const char *text)
{
    builder_set(builder, (struct arg){key, ARG_TEXT, .text = builder_intern(builder, text)});
}

void builder_share_args(struct builder *builder, const struct args *args)
{
    builder->pending_count = 0;
    builder->shared = args;
}

static void add_missing(struct builder *builder, const struct args *args)
{
    for (size_t i = 0, count = args_count(args); i < count; i++) {
        struct arg arg = args_at(args, i);
        if (!find_pending(builder, arg.key))
            builder->pending[builder->pending_count++] = arg;
    }
}

const struct args *builder_take_args(struct builder *builder)
{
    const struct args *shared = builder->shared;
    builder->shared = NULL;
    if (!builder->pending_count)
        return shared;
    add_missing(builder, shared);
    struct trace *trace = builder->trace;
    const struct args *args = args_pack(&trace->arena, &trace->layouts, &trace->strings,
                                        builder->pending, builder->pending_count);
    builder->pending_count = 0;
    return args;
}

struct process *builder_process(struct builder *builder, const char *file, int64_t pid,
                                int64_t time_ns)
{
    struct trace *trace = builder->trace;
    struct process *process = arena_bytes(&trace->arena, sizeof *process);
    *process = (struct process){.index = trace->process_count,
                                .pid = pid,
                                .file = builder_intern(builder, file),
                                .header = builder_take_args(builder),
                                .start_ns = time_ns,
                                .end_ns = time_ns,
                                .counts = {.process = process}};
    APPEND(trace->processes, trace->process_count, process);
    return process;
}

struct track *builder_track(struct builder *builder, struct process *process, int64_t id)
{
    struct lookup_key key = {.first = (uintptr_t)process, .second = (uintptr_t)id};
    struct track *track = lookup_get(&builder->tracks, key);
    if (!track) {
        track = arena_bytes(&builder->trace->arena, sizeof *track);
        *track = (struct track){.process = process, .id = id};
        lookup_put(&builder->tracks, key, track);
        APPEND(process->tracks, process->track_count, track);
    }
    return track;
}

static int64_t advance_clock(struct track *track, int64_t time_ns)
{
    struct process *process = track->process;
    track->latest_ns = MAX(track->latest_ns, time_ns);
    process->end_ns = MAX(process->end_ns, track->latest_ns);
    process->start_ns = MIN(process->start_ns, track->latest_ns);
    return track->latest_ns;
}

void builder_begin(struct builder *builder, struct track *track, enum category category,
                   const char *name, int64_t time_ns)
{
    struct trace *trace = builder->trace;
    if (track->depth >= TRACE_MOST_DEPTH)
        builder->problem = "spans nest more than 10,000 deep, which is the limit";
    if (trace->span_count >= TRACE_MOST_SPANS)
        builder->problem = "the trace has more than 20 million spans, which is the limit";
    if (builder->problem)
        return;
    struct span *parent = track->open;
    struct span *span = arena_bytes(&trace->arena, sizeof *span);
    *span = (struct span){.name = builder_intern(builder, name),
                          .args = builder_take_args(builder),
                          .start_ns = advance_clock(track, time_ns),
                          .parent = parent,
                          .track = track,
                          .index = (uint32_t)trace->span_count++,
                          .category = (uint8_t)category};
    span->inherited = arg_flag(span->args, KEY_INHERITED);
    if (parent)
        span->module = parent->category == CATEGORY_MODULE ? parent : parent->module;
    if (track->last_closed)
        track->last_closed->next_sibling = span;
    else
        *(parent ? &parent->first_child : &track->first_span) = span;
    track->open = span;
    track->last_closed = NULL;
    track->depth++;
    APPEND(track->process->spans, track->process->span_count, span);
}

static void close_span(struct track *track, int64_t time_ns)
{
    track->open->end_ns = advance_clock(track, time_ns);
    track->last_closed = track->open;
    track->open = track->open->parent;
    track->depth--;
}

void builder_end(struct builder *builder, struct track *track, int64_t time_ns)
{
    struct span *span = track->open;
    if (!span || builder->problem) {
        builder_share_args(builder, NULL);
        return;
    }
    if (builder->pending_count || builder->shared) {
        add_missing(builder, builder->shared);
        builder->shared = span->args;
        span->args = builder_take_args(builder);
    }
    close_span(track, time_ns);
}

void builder_abandon(struct track *track, int64_t time_ns)
{
    track->open->unfinished = true;
    close_span(track, time_ns);
}

void builder_note(struct builder *builder, struct process *process, const char *kind,
                  const char *message)
{
    builder_text(builder, KEY_KIND, kind);
    builder_text(builder, KEY_MESSAGE, message);
    APPEND(process->notes, process->note_count,
           (struct metadata){process->end_ns, builder_take_args(builder)});
}

static int by_start(const void *left, const void *right)
{
    const struct process *a = *(struct process *const *)left, *b = *(struct process *const *)right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static void add_up(struct builder *builder, struct process *process, int64_t *all_spans_ns)
{
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if (span_elapsed(span) + span_counted_ns(span) > MOST_TOTAL_NS - *all_spans_ns) {
            builder->problem = "the spans add up to more than 36 years, which is the limit";
            return;
        }
        *all_spans_ns += span_elapsed(span) + span_counted_ns(span);
        if (!span->parent)
            process->import_ns += span_elapsed(span) + span_counted_ns(span);
    }
    core_waits_set_apart(process);
    process->import_ns -= process->queued_ns;
}

/* `latest` has the processes so far, by pid and by identity. A pid is all that older traces have.
 */
static void link_to_parent(struct process *process, struct lookup *latest)
{
    const char *identity = arg_text(process->header, KEY_IDENTITY);
    const char *parent = arg_text(process->header, KEY_PARENT_IDENTITY);
    uintptr_t parent_pid = (uintptr_t)arg_number(process->header, KEY_PARENT_PID);
    if (parent)
        process->parent = lookup_get(latest, (struct lookup_key){1, (uintptr_t)parent, 0});
    else if (parent_pid)
        process->parent = lookup_get(latest, (struct lookup_key){.first = parent_pid});
    lookup_put(latest, (struct lookup_key){.first = (uintptr_t)process->pid}, process);
    if (identity)
        lookup_put(latest, (struct lookup_key){1, (uintptr_t)identity, 0}, process);
}

void builder_close_processes(struct builder *builder)
{
    struct trace *trace = builder->trace;
    while (builder->closed_count < trace->process_count) {
        struct process *process = trace->processes[builder->closed_count++];
        unredacted_clean(trace, process);
        for (size_t i = 0; i < process->track_count; i++)
            while (process->tracks[i]->open)
                builder_abandon(process->tracks[i], process->end_ns);
        traceback_imports_drop(process);
        add_up(builder, process, &builder->all_spans_ns);
    }
    lookup_free(&builder->tracks);
    builder->tracks = (struct lookup){0};
}

struct trace *builder_finish(struct builder *builder)
{
    struct trace *trace = builder->trace;
    builder_close_processes(builder);
    SORT(trace->processes, trace->process_count, by_start);
    struct lookup latest = {0};
    for (size_t i = 0; i < trace->process_count; i++) {
        struct process *process = trace->processes[i];
        process->index = i;
        link_to_parent(process, &latest);
    }
    lookup_free(&latest);
    builder->trace = NULL;
    return trace;
}
