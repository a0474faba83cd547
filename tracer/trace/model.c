#include "trace/model.h"

#include <stdlib.h>
#include <string.h>

void process_free(struct process *process)
{
    free(process->spans);
    free(process->tracks);
    free(process->paths);
    free(process->notes);
    free(process->uses);
    free(process->reported);
    free(process->warnings);
    free(process->children);
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < trace->process_count; i++)
        process_free(trace->processes[i]);
    free(trace->processes);
    strings_free(&trace->strings);
    arg_layouts_free(&trace->layouts);
    arena_free(&trace->arena);
    arena_free(&trace->folded);
    free(trace);
}

const char *trace_string(const struct trace *trace, const char *text)
{
    return strings_find(&trace->strings, text, strlen(text));
}

const struct process *process_with_spans(const struct process *process)
{
    return process->twin ?: process;
}

bool span_can_load(const struct span *span)
{
    return span->category == CATEGORY_MODULE ||
           (span->category == CATEGORY_IMPORT && span->first_child);
}

bool process_is_log(const struct process *process)
{
    return arg_is(process->header, KEY_RECORDER, RECORDER_IMPORTTIME);
}

const struct args *process_path_at(const struct process *process, int64_t time_ns)
{
    if (!process->path_count)
        return NULL;
    size_t low = 0, high = process->path_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (process->paths[middle].time_ns <= time_ns)
            low = middle;
        else
            high = middle;
    }
    return process->paths[low].args;
}

bool track_is_greenlet(const struct track *track)
{
    return track->id >= FIRST_SYNTHETIC_TRACK;
}

int64_t span_interpreter(const struct span *span)
{
    if (span->category != CATEGORY_IMPORT && span->category != CATEGORY_MODULE)
        span =
            span->parent && span->parent->category == CATEGORY_IMPORT ? span->parent : span->module;
    return span ? arg_number(span->args, KEY_INTERPRETER) : 0;
}

bool span_is_registered(const struct span *span)
{
    return span && arg_is(span->args, KEY_KIND, category_names[CATEGORY_REGISTERED]);
}

int64_t span_elapsed(const struct span *span)
{
    return span->end_ns - span->start_ns;
}

int64_t span_own_elapsed(const struct span *span)
{
    int64_t time = span_elapsed(span);
    for (const struct span *child = span->first_child; child; child = child->next_sibling)
        time -= span_elapsed(child);
    return time;
}

int64_t span_duration(const struct span *span)
{
    return span_elapsed(span) - span->queued_ns;
}

int64_t span_counted_ns(const struct span *span)
{
    if (span->category != CATEGORY_REPEAT || arg_text(span->args, KEY_DURING))
        return 0;
    int64_t time_us = arg_number(span->args, KEY_TOTAL_US);
    return time_us > 0 ? time_us * 1000 : 0;
}

int64_t process_counted_ns(const struct process *process)
{
    int64_t time_ns = 0;
    for (const struct span *span = process->counts.first_span; span; span = span->next_sibling)
        time_ns += span_counted_ns(span);
    return time_ns;
}

int64_t span_exclusive(const struct span *span)
{
    int64_t time = span_duration(span);
    for (const struct span *child = span->first_child; child; child = child->next_sibling)
        time -= span_duration(child);
    return time;
}

const struct span *span_enclosing(const struct span *span, enum category category)
{
    do
        span = span->parent;
    while (span && span->category != category);
    return span;
}

const struct span *span_next_within(const struct span *root, const struct span *span, bool descend)
{
    if (descend && span->first_child)
        return span->first_child;
    while (span != root && !span->next_sibling)
        span = span->parent;
    return span == root ? NULL : span->next_sibling;
}
