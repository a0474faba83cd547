#include "analysis/evidence/children.h"

#include <string.h>

#include "base/paths.h"

/* The ways to look a process up. Each gives the last one to start. */
enum by {
    BY_IDENTITY,
    BY_PID,
    BY_PARENT_IDENTITY,
    BY_EXECUTABLE
};

struct family {
    const struct trace *trace;
    struct lookup processes;
    struct lookup signals; /* the first that a process sent to a pid */
    bool has_lost;         /* a child could not write its trace, which has its own alert */
};

static void enter(struct family *family, enum by by, uintptr_t value, struct process *process)
{
    if (value)
        lookup_put(&family->processes, (struct lookup_key){value, by, 0}, process);
}

static const struct process *find(const struct family *family, enum by by, uintptr_t value,
                                  int64_t since_ns)
{
    const struct process *process =
        value ? lookup_get(&family->processes, (struct lookup_key){value, by, 0}) : NULL;
    return process && process->end_ns >= since_ns ? process : NULL;
}

static uintptr_t text_key(const struct args *args, enum key key)
{
    return (uintptr_t)arg_text(args, key);
}

/* A pid may have been used before, so it serves only where /proc gave no identity. */
static const struct process *trace_of(const struct family *family, const struct child *child)
{
    uintptr_t identity = text_key(child->args, KEY_IDENTITY);
    return identity ? find(family, BY_IDENTITY, identity, INT64_MIN)
                    : find(family, BY_PID, (uintptr_t)arg_number(child->args, KEY_CHILD_PID),
                           child->time_ns);
}

static bool runs_module(const struct child *child, const char *last_part)
{
    const char *dot = strrchr(arg_text_or(child->args, KEY_MODULE, ""), '.');
    return dot && strcmp(dot + 1, last_part) == 0;
}

/* Whether it is a name, such as python3, for the interpreter of that process. */
static bool is_python_of(const char *path, const struct process *process)
{
    const char *own = arg_text_or(process->header, KEY_EXECUTABLE, ""), *name = basename(path);
    const char *version = text_after(name, "python");
    return path == own || (version && basename(own) - own == name - path &&
                           strncmp(own, path, (size_t)(name - path)) == 0 &&
                           text_after(arg_text_or(process->header, KEY_PYTHON, ""), version));
}

/* Whether a process of that interpreter began, and was traced, at that time or later. */
static bool python_was_traced(const struct family *family, const char *path, int64_t since_ns)
{
    const struct process *same = find(family, BY_EXECUTABLE, (uintptr_t)path, since_ns);
    if (same && same->start_ns >= since_ns)
        return true;
    for (size_t i = family->trace->process_count; i-- > 0;) {
        const struct process *process = family->trace->processes[i];
        if (process->start_ns < since_ns)
            break;
        if (!arg_flag(process->header, KEY_FORKED) && is_python_of(path, process))
            return true;
    }
    return false;
}

static struct lookup_key signal_key(const struct process *sender, int64_t pid)
{
    return (struct lookup_key){(uintptr_t)sender, (uintptr_t)pid, 0};
}

static bool was_signalled(const struct family *family, const struct process *parent,
                          const struct child *child)
{
    return lookup_get(&family->signals, signal_key(parent, arg_number(child->args, KEY_CHILD_PID)));
}

static bool is_accounted_for(const struct family *family, const struct process *parent,
                             const struct child *child)
{
    const char *python = arg_text(child->args, KEY_EXECUTABLE);
    bool wrapped = arg_flag(child->args, KEY_WRAPPED), guarded = arg_flag(child->args, KEY_GUARDED);
    const struct process *own = trace_of(family, child);
    own = own == parent ? NULL : own;
    if (own && !wrapped)
        return true;
    if (arg_text(child->args, KEY_REASON))
        return false;
    if (family->has_lost || (wrapped && python_was_traced(family, python, child->time_ns)))
        return true;
    /* A script that is named like a Python runs one with another path. */
    if (wrapped && python == arg_text(child->args, KEY_TARGET) &&
        (own || find(family, BY_PARENT_IDENTITY, text_key(child->args, KEY_IDENTITY), 0)))
        return true;
    /* Nothing was in the recorder's way, so one that has no trace did not get as far as that. */
    return family->trace->has_siblings &&
           (child->is_running || guarded || was_signalled(family, parent, child)) &&
           python_was_traced(family, python, INT64_MIN);
}

/* The workers of a fork server are ended by the process that started that server. */
static void find_request_to_end(const struct family *family, struct children *children,
                                const struct process *process)
{
    for (const struct process *above = process->parent; above; above = above->parent) {
        const struct child *signal = lookup_get(&family->signals, signal_key(above, process->pid));
        if (signal) {
            children->told_to_end_ns = signal->time_ns;
            children->told_by = above;
            return;
        }
    }
}

static void judge(struct arena *arena, const struct family *family, struct children *all,
                  const struct process *parent)
{
    struct children *children = &all[parent->index];
    for (size_t i = 0; i < parent->child_count; i++) {
        const struct child *child = &parent->children[i];
        if (arg_number(child->args, KEY_SIGNAL)) {
            children->ended_unrecorded +=
                !find(family, BY_PID, (uintptr_t)arg_number(child->args, KEY_CHILD_PID), INT64_MIN);
            continue;
        }
        const struct process *own = trace_of(family, child);
        /* These two outlive a healthy program. The workers of a fork server need it traced. */
        bool is_tracker = runs_module(child, "resource_tracker");
        bool is_helper = is_tracker || runs_module(child, "forkserver");
        if (own && is_helper)
            all[own->index].running_pid = 0;
        if (arg_text(child->args, KEY_EXECUTABLE) && !is_tracker &&
            !is_accounted_for(family, parent, child))
            ARENA_APPEND(arena, children->untraced, children->untraced_count, child->args);
        else if (child->is_running && !is_helper && !own)
            children->running_pid = arg_number(child->args, KEY_CHILD_PID);
    }
}

struct children *children_judge(struct arena *arena, const struct trace *trace)
{
    struct children *all = arena_array(arena, trace->process_count, sizeof *all);
    struct family family = {.trace = trace};
    for (size_t i = 0; i < trace->process_count; i++) {
        struct process *process = trace->processes[i];
        enter(&family, BY_IDENTITY, text_key(process->header, KEY_IDENTITY), process);
        enter(&family, BY_PID, (uintptr_t)process->pid, process);
        enter(&family, BY_PARENT_IDENTITY, text_key(process->header, KEY_PARENT_IDENTITY), process);
        if (!arg_flag(process->header, KEY_FORKED))
            enter(&family, BY_EXECUTABLE, text_key(process->header, KEY_EXECUTABLE), process);
        for (size_t j = 0; j < process->note_count; j++)
            family.has_lost |= arg_is(process->notes[j].args, KEY_KIND, NOTE_LOST_CHILD);
        for (size_t j = process->child_count; j-- > 0;) {
            struct child *child = &process->children[j];
            if (arg_number(child->args, KEY_SIGNAL))
                lookup_put(&family.signals,
                           signal_key(process, arg_number(child->args, KEY_CHILD_PID)), child);
        }
        find_request_to_end(&family, &all[i], process);
        /* The first is the program. A child may have outlived its parent before it began. */
        if (i > 0 && process->is_running && !process->end_reason)
            all[i].running_pid = process->pid;
    }
    for (size_t i = 0; i < trace->process_count; i++)
        judge(arena, &family, all, trace->processes[i]);
    lookup_free(&family.processes);
    lookup_free(&family.signals);
    return all;
}
