#include "ebpf/session/session.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/words.h"
#include "ebpf/python/process.h"
#include "ebpf/session/survivors.h"

enum {
    SECOND_NS = 1000 * 1000 * 1000,
    REVIEW_INTERVAL_NS = SECOND_NS / 20,
    FIRST_LOOK_NS = 200 * 1000
};

struct followed *session_find(const struct session *session, pid_t pid)
{
    for (size_t i = 0; i < session->process_count; i++)
        if (session->processes[i]->pid == pid)
            return session->processes[i];
    return NULL;
}

struct followed *session_follow(struct session *session, pid_t pid)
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
    live_print(session->settings.live, session_find(session, timeline->writer->pid)->target, track);
}

static void start_target(struct session *session, struct followed *process,
                         const struct located *python)
{
    enum claim claim = session->settings.has_default_name ? CLAIM_DEFAULT_NAME
                       : session->path_count              ? CLAIM_SIBLING_ONLY
                                                          : CLAIM_IF_RELEASED;
    struct target_settings settings = {session->settings.destination, claim, process->forked,
                                       process->loads_only, session->is_attaching};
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

void session_examine(struct session *session, struct followed *process)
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
        if (process->look_interval_ns < SECOND_NS)
            process->look_interval_ns = 2 * process->look_interval_ns + FIRST_LOOK_NS;
        process->next_look_ns = writer_now_ns() + process->look_interval_ns;
    }
    arena_free(&arena);
}

static void follow_fork(struct session *session, const struct record *record)
{
    pid_t pid = (pid_t)record->value;
    const struct followed *parent = session_find(session, (pid_t)record->target);
    struct target *original = parent && !(record->flags & FLAG_VFORK) ? parent->target : NULL;
    if (session_find(session, pid))
        return;
    struct followed *child = session_follow(session, pid);
    session->missed_children += original && !child;
    if (!child || record->flags & FLAG_VFORK)
        return;
    child->forked = original != NULL;
    child->is_late = !session->holds_children;
    child->loads_only |= original && !target_has_probes(original, GROUP_HITS);
    session_examine(session, child);
    if (original && child->target && !child->is_late)
        timeline_inherit(&child->target->timeline, &original->timeline, record->thread);
}

static void note_missed_children(struct session *session, struct target *target)
{
    uint64_t count =
        session->missed_children + *session->kernel.lost_children - session->noted_children;
    session->noted_children += count;
    if (count)
        target_note(target, NOTE_LOST_EVENTS, count, 0,
                    "The trace lacks %s that ended before the probes were set, or could not take "
                    "them.",
                    words_count(&session->arena, count, "process"));
}

/* Once the command has ended. */
static void note_survivor(struct session *session, struct target *target)
{
    for (size_t i = 0; i < session->process_count && !session->has_noted_survivor; i++) {
        const struct followed *process = session->processes[i];
        if (process->pid == session->command ||
            !survivor_may_import(process->pid, process->target, process->forked, &session->arena))
            continue;
        target_note(target, NOTE_LOST_EVENTS, 0, 0,
                    "Process %d outlived the command, and the probes did not see what it imported "
                    "after that. Have the command wait for it, or give 'check' --allow-incomplete.",
                    process->pid);
        session->has_noted_survivor = true;
    }
}

static void end_target(struct session *session, struct followed *process, const char *reason)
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

/* The last process in the array moves to `index`. */
static void stop_following(struct session *session, size_t index, const char *reason)
{
    struct followed *process = session->processes[index];
    if (process->target && process->pid == session->command)
        note_survivor(session, process->target);
    end_target(session, process, reason);
    kernel_watch(&session->kernel, process->pid, false);
    close(process->exit_file);
    free(process);
    session->processes[index] = session->processes[--session->process_count];
}

static void follow_exec(struct session *session, const struct record *record)
{
    struct followed *process = session_find(session, (pid_t)record->target);
    if (!process)
        return;
    end_target(session, process, END_EXEC);
    kernel_watch(&session->kernel, process->pid, true);
    *process = (struct followed){.pid = process->pid,
                                 .exit_file = process->exit_file,
                                 .is_late = !session->holds_children,
                                 .loads_only = session->settings.loads_only,
                                 .has_execed = true};
    if (session->settings.follow)
        session_examine(session, process);
}

static void receive(void *context, const struct record *record)
{
    struct session *session = context;
    if (record->kind == RECORD_FORK)
        follow_fork(session, record);
    else if (record->kind == RECORD_EXEC)
        follow_exec(session, record);
    else
        for (size_t i = 0; i < session->target_count; i++)
            if (session->targets[i]->id == record->target)
                timeline_add(&session->targets[i]->timeline, record);
}

bool session_open(struct session *session, struct session_settings settings)
{
    *session = (struct session){.settings = settings};
    return kernel_open(&session->kernel, (struct kernel_settings){.forks = settings.follow,
                                                                  .syscalls = settings.syscalls,
                                                                  .receive = receive,
                                                                  .context = session});
}

void session_raise_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static uint64_t next_duty_ns(const struct session *session, uint64_t deadline_ns)
{
    uint64_t next_ns =
        deadline_ns < session->next_review_ns ? deadline_ns : session->next_review_ns;
    for (size_t i = 0; i < session->process_count; i++) {
        uint64_t look_ns = session->processes[i]->next_look_ns;
        next_ns = look_ns && look_ns < next_ns ? look_ns : next_ns;
    }
    return next_ns;
}

static void wait_and_receive(struct session *session, int file, uint64_t until_ns)
{
    size_t count = session->process_count;
    struct pollfd *files = memory_array(count + 2, sizeof *files);
    for (size_t i = 0; i < count; i++)
        files[i] = (struct pollfd){session->processes[i]->exit_file, POLLIN, 0};
    files[count] = (struct pollfd){session->kernel.waker, POLLIN, 0};
    files[count + 1] = (struct pollfd){file, POLLIN, 0};
    uint64_t now_ns = writer_now_ns(), wait_ns = until_ns > now_ns ? until_ns - now_ns : 0;
    ppoll(files, count + 2, &(struct timespec){wait_ns / SECOND_NS, wait_ns % SECOND_NS}, NULL);
    /* Read the records before handling exits, so that a process's last records are not lost. */
    kernel_receive(&session->kernel);
    for (size_t i = count; i-- > 0;)
        if (files[i].revents)
            stop_following(session, i, END_EXIT);
    free(files);
}

static void review(struct session *session, uint64_t now_ns)
{
    bool counts_are_due = now_ns >= session->next_counts_ns;
    session->next_review_ns = now_ns + REVIEW_INTERVAL_NS;
    if (counts_are_due)
        session->next_counts_ns = now_ns + SECOND_NS;
    for (size_t i = 0; i < session->process_count; i++) {
        struct target *target = session->processes[i]->target;
        if (!target)
            continue;
        kernel_read_target(target->kernel, target->id, &target->shared);
        if (counts_are_due && target->timeline.loaded.count != target->header.loads_at_path)
            header_write_path(&target->header);
        if (counts_are_due)
            timeline_end_idle(&target->timeline, now_ns - SECOND_NS);
        writer_flush(&target->writer);
        if (!target->writer.recording || target->shared.mismatch ||
            !target_has_probes(target, GROUP_SEARCHES))
            end_target(session, session->processes[i], END_DETACH);
    }
    governor_review(&session->governor, session->targets, session->target_count, now_ns);
}

void session_turn(struct session *session, int file, uint64_t deadline_ns)
{
    wait_and_receive(session, file, next_duty_ns(session, deadline_ns));
    uint64_t now_ns = writer_now_ns();
    for (size_t i = 0; i < session->process_count; i++)
        if (session->processes[i]->next_look_ns && session->processes[i]->next_look_ns <= now_ns)
            session_examine(session, session->processes[i]);
    if (now_ns >= session->next_review_ns)
        review(session, now_ns);
}

void session_detach(struct session *session)
{
    if (session->command && session->target_count)
        note_survivor(session, session->targets[0]);
    for (size_t i = 0; i < session->target_count; i++)
        target_silence(session->targets[i]);
    wait_and_receive(session, -1, 0);
    while (session->process_count)
        stop_following(session, session->process_count - 1, END_DETACH);
}

void session_free(struct session *session)
{
    kernel_close(&session->kernel);
    binaries_free(&session->binaries);
    free((void *)session->processes);
    free((void *)session->targets);
    free((void *)session->paths);
    arena_free(&session->arena);
}
