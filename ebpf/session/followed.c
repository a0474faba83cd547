#include "ebpf/session/followed.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/words.h"
#include "ebpf/python/process.h"

enum {
    FIRST_LOOK_NS = 200 * 1000,
    MOST_LOOK_INTERVAL_NS = 1000 * 1000 * 1000
};

struct followed *followed_find(const struct session *session, pid_t pid)
{
    for (size_t i = 0; i < session->process_count; i++)
        if (session->processes[i]->pid == pid)
            return session->processes[i];
    return NULL;
}

struct followed *followed_add(struct session *session, pid_t pid)
{
    int exit_file = process_open_exit(pid);
    kernel_watch(&session->kernel, pid, exit_file >= 0);
    if (exit_file < 0)
        return NULL;
    struct followed *process = memory_array(1, sizeof *process);
    *process = (struct followed){
        .pid = pid, .exit_file = exit_file, .loads_only = session->settings.loads_only};
    APPEND(session->processes, session->process_count, process);
    return process;
}

static void print_load(void *context, const struct timeline *timeline,
                       const struct open_track *track)
{
    const struct session *session = context;
    live_print(session->settings.live, followed_find(session, timeline->writer->pid)->target,
               track);
}

static void start_target(struct session *session, struct followed *process,
                         const struct located *python)
{
    struct target_settings settings = {session->settings.destination,
                                       session->path_count ? CLAIM_SIBLING_ONLY : CLAIM_IF_RELEASED,
                                       process->forked, process->loads_only};
    struct target *target = process->target = target_start(&session->kernel, python, settings);
    if (!target) {
        session->has_failed |= errno != ESRCH;
        session->missed_children++;
        return;
    }
    if (process->is_late)
        target_note(target, NOTE_BLIND_SPOT, 0, 0,
                    "A process that starts during the trace gets its probes a few milliseconds "
                    "later. What it loads before then counts as preloaded.");
    target->timeline.on_module = session->settings.live ? print_load : NULL;
    target->timeline.context = session;
    APPEND(session->targets, session->target_count, target);
    APPEND(session->paths, session->path_count,
           arena_printf(&session->arena, "%s", target->writer.file.path));
}

void followed_look(struct session *session, struct followed *process)
{
    process->next_look_ns = 0;
    process->awaits_libpython = false;
    /* What stopped the first trace would stop each later one, with the same message. */
    if (session->has_failed && !session->path_count)
        return;
    struct arena arena = {0};
    struct located python = locate_python(&session->binaries, process->pid, &arena);
    if (python.error == ESRCH || python.error == ENOENT) {
        session->missed_children += process->forked;
    } else if (python.verdict == VERDICT_SUPPORTED) {
        start_target(session, process, &python);
    } else if (python.error || python.verdict > VERDICT_NEEDS_LIBPYTHON) {
        locate_explain(&python);
        session->missed_children++;
    } else {
        process->awaits_libpython = python.verdict == VERDICT_NEEDS_LIBPYTHON;
        if (process->look_interval_ns < MOST_LOOK_INTERVAL_NS)
            process->look_interval_ns = 2 * process->look_interval_ns + FIRST_LOOK_NS;
        process->next_look_ns = writer_now_ns() + process->look_interval_ns;
    }
    arena_free(&arena);
}

void followed_fork(struct session *session, const struct record *record)
{
    pid_t pid = (pid_t)record->value;
    const struct followed *parent = followed_find(session, (pid_t)record->target);
    struct target *original = parent && !(record->flags & FLAG_VFORK) ? parent->target : NULL;
    if (followed_find(session, pid))
        return;
    struct followed *child = followed_add(session, pid);
    session->missed_children += original && !child;
    if (!child || record->flags & FLAG_VFORK)
        return;
    child->forked = original != NULL;
    child->is_late = !session->holds_children;
    child->loads_only |= original && !target_has_probes(original, GROUP_HITS);
    followed_look(session, child);
    if (original && child->target && !child->is_late)
        timeline_inherit(&child->target->timeline, &original->timeline, record->thread);
}

void followed_exec(struct session *session, const struct record *record)
{
    struct followed *process = followed_find(session, (pid_t)record->target);
    if (!process)
        return;
    followed_end_target(session, process, END_EXEC);
    *process = (struct followed){.pid = process->pid,
                                 .exit_file = process->exit_file,
                                 .is_late = !session->holds_children,
                                 .loads_only = session->settings.loads_only,
                                 .has_execed = true};
    if (session->settings.follow)
        followed_look(session, process);
}

static void note_missed_children(struct session *session, struct target *target)
{
    uint64_t count =
        session->missed_children + kernel_lost_children(&session->kernel) - session->noted_children;
    session->noted_children += count;
    if (count)
        target_note(target, NOTE_LOST_EVENTS, count, 0,
                    "The trace lacks %s that ended before the probes were set, or could not take "
                    "them.",
                    words_count(&session->arena, (int64_t)count, "process"));
}

void followed_end_target(struct session *session, struct followed *process, const char *reason)
{
    struct target *target = process->target;
    if (!target)
        return;
    size_t index = 0;
    while (session->targets[index] != target)
        index++;
    session->targets[index] = session->targets[--session->target_count];
    note_missed_children(session, target);
    session->has_failed |= !target_finish(target, reason);
    process->target = NULL;
}

void followed_remove(struct session *session, size_t index, const char *reason)
{
    struct followed *process = session->processes[index];
    followed_end_target(session, process, reason);
    kernel_watch(&session->kernel, process->pid, false);
    close(process->exit_file);
    free(process);
    session->processes[index] = session->processes[--session->process_count];
}
