#include "ebpf/commands/commands.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/describe.h"
#include "ebpf/commands/summary.h"
#include "ebpf/python/process.h"

/* A process is watched before its children are listed, so that none falls between the two. */
static void follow_descendants(struct session *session)
{
    for (size_t known = 0; known < session->process_count;) {
        known = session->process_count;
        DIR *folder = opendir("/proc");
        for (const struct dirent *entry; folder && (entry = readdir(folder));) {
            pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
            if (pid > 0 && pid != getpid() && !session_find(session, pid) &&
                session_find(session, (pid_t)process_status(pid, "PPid:")))
                session_follow(session, pid);
        }
        if (folder)
            closedir(folder);
    }
}

static bool start(struct session *session, pid_t pid)
{
    struct located python = locate_python(&session->binaries, pid, &session->arena);
    bool may_start_python =
        session->settings.follow && !python.error && python.verdict <= VERDICT_NEEDS_LIBPYTHON;
    if (python.verdict != VERDICT_SUPPORTED && !may_start_python) {
        locate_explain(&python);
        return false;
    }
    if (session_follow(session, pid) && session->settings.follow)
        follow_descendants(session);
    session->is_attaching = true;
    for (size_t i = 0; i < session->process_count; i++)
        session_examine(session, session->processes[i]);
    session->is_attaching = false;
    if (session->has_failed)
        return false;
    if (session->target_count || session->settings.follow)
        return true;
    locate_explain(&(struct located){.pid = pid, .error = ESRCH});
    return false;
}

static const char *destination_name(const struct session *session)
{
    return session->settings.follow ? session->settings.destination : session->paths[0];
}

static void announce(struct session *session, pid_t pid)
{
    const char *what =
        session->settings.follow
            ? arena_printf(&session->arena, "and its descendants (%s so far)",
                           words_count(&session->arena, session->target_count, "Python process"))
            : arena_printf(&session->arena, "(Python %s)",
                           session->targets[0]->python.binary->interpreter.version);
    say("attached to %d %s, writing %s; Ctrl-C ends it", pid, what, destination_name(session));
}

static void record(struct session *session, const struct attachment *attachment)
{
    uint64_t deadline_ns = writer_now_ns() + attachment->duration_ns;
    const struct followed *root = session_find(session, attachment->pid);
    while ((session->target_count || (session->settings.follow && root)) &&
           writer_now_ns() < deadline_ns &&
           poll(&(struct pollfd){attachment->signals, POLLIN, 0}, 1, 0) <= 0) {
        session_turn(session, attachment->signals, deadline_ns);
        root = session_find(session, attachment->pid);
    }
    if (root && root->has_execed && !session->settings.follow)
        say("process %d called exec, which ends the trace; --follow would go on", root->pid);
}

static int conclude(struct session *session, const struct attachment *attachment)
{
    if (!session->path_count)
        return fail("no Python process was traced under process %d", attachment->pid);
    int status = STATUS_OK;
    if (!attachment->quiet) {
        live_finish(session->settings.live);
        status = summarise(session->paths, session->path_count, destination_name(session));
    }
    say("wrote %s%s", destination_name(session),
        session->path_count == 1
            ? ""
            : arena_printf(&session->arena, " (%zu files)", session->path_count));
    return session->has_failed ? STATUS_BAD_INPUT : status;
}

int attach_probes(struct attachment attachment)
{
    struct live live = {.shows_pids = attachment.settings.follow};
    live.out = output_to(stdout);
    attachment.settings.live = attachment.quiet ? NULL : &live;
    int status = STATUS_BAD_INPUT;
    /* A suspended tracer would leave its probes without a governor. */
    signal(SIGTSTP, SIG_IGN);
    session_raise_file_limit();
    struct session session;
    if (session_open(&session, attachment.settings)) {
        bool started = start(&session, attachment.pid);
        if (started) {
            announce(&session, attachment.pid);
            record(&session, &attachment);
        }
        session_detach(&session);
        if (started)
            status = conclude(&session, &attachment);
    }
    session_free(&session);
    arena_free(&live.out.arena);
    return status;
}
