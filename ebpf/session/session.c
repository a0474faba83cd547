#include "ebpf/session/session.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "ebpf/session/followed.h"
#include "ebpf/session/header.h"

enum {
    SECOND_NS = 1000 * 1000 * 1000,
    REVIEW_INTERVAL_NS = SECOND_NS / 20
};

static void receive(void *context, const struct record *record)
{
    struct session *session = context;
    if (record->kind == RECORD_FORK)
        followed_fork(session, record);
    else if (record->kind == RECORD_EXEC)
        followed_exec(session, record);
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
    files[count] = (struct pollfd){kernel_waker(&session->kernel), POLLIN, 0};
    files[count + 1] = (struct pollfd){file, POLLIN, 0};
    uint64_t now_ns = writer_now_ns(), wait_ns = until_ns > now_ns ? until_ns - now_ns : 0;
    ppoll(files, count + 2, &(struct timespec){wait_ns / SECOND_NS, wait_ns % SECOND_NS}, NULL);
    /* A process's last records are ahead of the news that it has exited. */
    kernel_receive(&session->kernel);
    for (size_t i = count; i-- > 0;)
        if (files[i].revents)
            followed_remove(session, i, END_EXIT);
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
        target_read_counters(target);
        if (counts_are_due && target->timeline.loaded.count != target->loads_at_path)
            header_write_path(target);
        if (counts_are_due)
            timeline_end_idle(&target->timeline, now_ns - SECOND_NS);
        writer_flush(&target->writer);
        if (!target->writer.recording || target->probed.mismatch ||
            !target_has_probes(target, GROUP_SEARCHES))
            followed_end_target(session, session->processes[i], END_DETACH);
    }
    governor_review(&session->governor, session->targets, session->target_count, now_ns);
}

void session_turn(struct session *session, int file, uint64_t deadline_ns)
{
    wait_and_receive(session, file, next_duty_ns(session, deadline_ns));
    uint64_t now_ns = writer_now_ns();
    for (size_t i = 0; i < session->process_count; i++)
        if (session->processes[i]->next_look_ns && session->processes[i]->next_look_ns <= now_ns)
            followed_look(session, session->processes[i]);
    if (now_ns >= session->next_review_ns)
        review(session, now_ns);
}

void session_detach(struct session *session)
{
    for (size_t i = 0; i < session->target_count; i++)
        target_silence(session->targets[i]);
    wait_and_receive(session, -1, 0);
    while (session->process_count)
        followed_remove(session, session->process_count - 1, END_DETACH);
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
