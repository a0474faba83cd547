#include "trace/read/outline.h"

#include <string.h>

static const enum key family_keys[] = {KEY_IDENTITY,   KEY_PARENT_IDENTITY, KEY_PARENT_PID,
                                       KEY_FORKED,     KEY_ATTACHED,        KEY_ARGV,
                                       KEY_EXECUTABLE, KEY_PYTHON};

static void copy_arg(struct builder *builder, struct arg arg)
{
    if (arg.type == ARG_TEXT)
        arg.text = builder_intern(builder, arg.text);
    if (arg.type == ARG_LIST) {
        struct string_list *list = arena_bytes(
            &builder->trace->arena, sizeof *list + arg.list->count * sizeof *list->items);
        for (list->count = 0; list->count < arg.list->count; list->count++)
            list->items[list->count] = builder_intern(builder, arg.list->items[list->count]);
        arg.list = list;
    }
    builder_set(builder, arg);
}

static void add_child(struct builder *builder, struct process *copy, struct child child)
{
    for (size_t i = 0; i < args_count(child.args); i++)
        copy_arg(builder, args_at(child.args, i));
    child.args = builder_take_args(builder);
    APPEND(copy->children, copy->child_count, child);
}

static void add_process(struct builder *builder, const struct process *process)
{
    for (size_t i = 0; i < COUNT_OF(family_keys); i++) {
        const struct arg *arg = arg_find(process->header, family_keys[i]);
        if (arg)
            copy_arg(builder, *arg);
    }
    struct process *copy = builder_process(builder, "", process->pid, process->start_ns);
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if (span->category != CATEGORY_MARK || strcmp(span->name, MARK_READY) != 0)
            continue;
        struct track *track = builder_track(builder, copy, span->track->id);
        if (!track->first_span) {
            builder_begin(builder, track, CATEGORY_MARK, MARK_READY, span->start_ns);
            builder_end(builder, track, span->start_ns);
        }
    }
    copy->end_ns = process->end_ns;
    copy->end_reason = process->end_reason ? builder_intern(builder, process->end_reason) : NULL;
    copy->fork_count = process->fork_count;
    copy->is_running = process->is_running;
    for (size_t i = 0; i < process->child_count; i++)
        add_child(builder, copy, process->children[i]);
}

void outline_add(struct builder *outline, const struct trace *trace)
{
    outline->trace->has_siblings |= outline->trace->process_count > 0;
    for (size_t i = 0; i < trace->process_count; i++)
        if (!process_is_log(trace->processes[i]))
            add_process(outline, trace->processes[i]);
}
