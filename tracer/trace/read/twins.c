#include "trace/read/twins.h"

#include <string.h>

enum {
    MOST_UNFOLDED_SPANS = 100000 /* about 15 MB. Below it, every process keeps its timeline */
};

/* The finalizer of SplitMix64. */
static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) + UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ hash >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    hash = (hash ^ hash >> 27) * UINT64_C(0x94D049BB133111EB);
    return hash ^ hash >> 31;
}

/* Most numbers are measurements or ids, and so are a few of the texts. */
static bool tells_apart(const struct arg *arg)
{
    switch (arg->key) {
    case KEY_BINDING:
    case KEY_INTERPRETER:
    case KEY_LEVEL:
    case KEY_LINE:
    case KEY_SIGNAL:
    case KEY_STATUS:
        return true;
    case KEY_ARGV:
    case KEY_CALLEES:
    case KEY_IDENTITY:
    case KEY_LABELS:
    case KEY_PARENT_IDENTITY:
        return false;
    case KEY_LINES:
        return arg->type == ARG_FLAG;
    default:
        return arg->type != ARG_NUMBER;
    }
}

/* Texts are interned, so their addresses stand for them. */
static uint64_t mix_args(uint64_t hash, const struct args *args)
{
    for (size_t i = 0; i < args_count(args); i++) {
        const struct arg item = args_at(args, i), *arg = &item;
        if (!tells_apart(arg))
            continue;
        hash = mix(mix(hash, arg->key), arg->type == ARG_TEXT   ? (uintptr_t)arg->text
                                        : arg->type == ARG_FLAG ? arg->flag
                                        : arg->type == ARG_LIST
                                            ? arg->list->count
                                            : (uint64_t)arg_number(args, arg->key));
        for (size_t j = 0; arg->type == ARG_LIST && j < arg->list->count; j++)
            hash = mix(hash, (uintptr_t)arg->list->items[j]);
    }
    return hash;
}

static uint64_t mix_events(uint64_t hash, const struct metadata *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = mix_args(mix(hash, i), events[i].args);
    return mix(hash, count);
}

/* Equal for twins. Collections and lock waits that ended come and go by chance, and the counts of
 * repeats are written in any order. */
static struct lookup_key shape_of(const struct process *process)
{
    uint64_t ordered = 0, unordered = 0;
    size_t loads = 0;
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if ((span->category == CATEGORY_GC || span->category == CATEGORY_LOCK) &&
            !span->unfinished && !arg_text(span->args, KEY_ERROR))
            continue;
        uint64_t hash = mix_args(mix((uintptr_t)span->name, span->category), span->args);
        hash = mix(mix(hash, span->unfinished), span_can_load(span));
        if (span->category == CATEGORY_REPEAT)
            unordered += hash;
        else
            ordered = mix(ordered, hash);
        loads += span_can_load(span);
    }
    const struct args *single[] = {process->header, process->end, process->run, process->uncaught};
    for (size_t i = 0; i < COUNT_OF(single); i++)
        ordered = mix_args(mix(ordered, single[i] != NULL), single[i]);
    ordered = mix_events(ordered, process->paths, process->path_count);
    ordered = mix_events(ordered, process->uses, process->use_count);
    ordered = mix_events(ordered, process->reported, process->reported_count);
    for (size_t i = 0; i < process->note_count; i++)
        ordered = mix(ordered, (uintptr_t)arg_text(process->notes[i].args, KEY_KIND));
    return (struct lookup_key){ordered, unordered, loads};
}

static void move_args(struct arena *arena, const struct args **args)
{
    *args = args_copy(arena, *args);
}

static void move_events(struct arena *arena, struct metadata *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        move_args(arena, &events[i].args);
}

/* The copy points to nothing in the arena that the process was read into. */
static struct process *folded_copy(struct arena *arena, const struct process *whole)
{
    struct process *process = arena_bytes(arena, sizeof *process);
    *process = *whole;
    const struct args **single[] = {&process->header, &process->end, &process->run,
                                    &process->uncaught};
    for (size_t i = 0; i < COUNT_OF(single); i++)
        move_args(arena, single[i]);
    move_events(arena, process->paths, process->path_count);
    move_events(arena, process->notes, process->note_count);
    move_events(arena, process->reported, process->reported_count);
    move_events(arena, process->warnings, process->warning_count);
    for (size_t i = 0; i < process->child_count; i++)
        move_args(arena, &process->children[i].args);
    free(process->spans);
    free(process->tracks);
    free(process->uses);
    process->spans = NULL;
    process->tracks = NULL;
    process->uses = NULL;
    process->traceback_span_count = 0;
    process->span_count = process->track_count = process->use_count = 0;
    process->counts = (struct track){.process = process};
    return process;
}

void twins_before_file(struct twins *twins, const struct trace *trace)
{
    twins->arena_before = trace->arena;
    twins->spans_before = trace->span_count;
    twins->processes_before = trace->process_count;
}

void twins_after_file(struct twins *twins, struct builder *builder)
{
    struct trace *trace = builder->trace;
    if (!twins->find_figures || twins->spans_before < MOST_UNFOLDED_SPANS)
        return;
    builder_close_processes(builder);
    const struct process *twin = NULL;
    for (; twins->known < trace->process_count; twins->known++) {
        struct lookup_key shape = shape_of(trace->processes[twins->known]);
        twin = lookup_get(&twins->by_shape, shape);
        if (!twin)
            lookup_put(&twins->by_shape, shape, trace->processes[twins->known]);
    }
    /* Only a process that has a file to itself can be read again. */
    if (!twin || trace->process_count != twins->processes_before + 1 || builder->problem)
        return;
    struct process **last = &trace->processes[twins->processes_before];
    const struct process_figures *figures = twins->find_figures(&trace->folded, *last);
    *last = folded_copy(&trace->folded, *last);
    (*last)->twin = twin;
    (*last)->figures = figures;
    trace->span_count = twins->spans_before;
    arena_rewind(&trace->arena, twins->arena_before);
}

void twins_free(struct twins *twins)
{
    lookup_free(&twins->by_shape);
}
