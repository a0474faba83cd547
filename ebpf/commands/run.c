/* Probes are set for a process that exists, in a file that it has mapped. So that no import comes
 * first, ptrace holds each new process and each new program until they are. */
#include "ebpf/commands/run.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "ebpf/commands/signals.h"
#include "ebpf/session/followed.h"

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNALLED = 128,
    STILL_RUNNING = -1,
    SYSCALL_STOP = SIGTRAP | 0x80
};

/* The child waits until `*gate` is closed. */
static pid_t start_child(char **command, const sigset_t *mask, int *gate)
{
    int ends[2];
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid != 0) {
        if (pid > 0) {
            close(ends[0]);
            *gate = ends[1];
        }
        return pid;
    }
    close(ends[1]);
    (void)!read(ends[0], &(char){0}, 1);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(command[0], command);
    int error = errno;
    fail("cannot run %s: %s", command[0], strerror(error));
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

/* Threads too, since any of them may fork. If the tracer dies, the kernel lets them all go. */
static bool hold(pid_t pid)
{
    long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                   PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
    if (ptrace(PTRACE_SEIZE, pid, 0, options) == 0)
        return true;
    fail("cannot hold the command with ptrace: %s; its first imports may be missed",
         strerror(errno));
    return false;
}

static void resume(struct session *session, pid_t thread, int status)
{
    int event = status >> 16, signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        ptrace(PTRACE_LISTEN, thread, 0, 0);
        return;
    }
    /* The probes report a fork or an exec before ptrace does. */
    if (event)
        kernel_receive(&session->kernel);
    /* The dynamic loader is stepped from one system call to the next until it maps libpython. */
    struct followed *process = followed_find(session, thread);
    if (process && process->awaits_libpython && signal == SYSCALL_STOP)
        followed_look(session, process);
    ptrace(process && process->awaits_libpython ? PTRACE_SYSCALL : PTRACE_CONT, thread, 0,
           (long)(event || signal == SYSCALL_STOP ? 0 : signal));
}

static int attend_to_children(struct session *session, pid_t command)
{
    int result = STILL_RUNNING, status;
    for (pid_t thread; (thread = waitpid(-1, &status, __WALL | WNOHANG)) > 0;) {
        if (WIFSTOPPED(status))
            resume(session, thread, status);
        else if (thread == command)
            result = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
    }
    return result;
}

static int run(struct session *session, char **command)
{
    sigset_t mask;
    int signals = signals_open(&mask), gate = -1, status = STILL_RUNNING;
    pid_t pid = start_child(command, &mask, &gate);
    if (pid < 0)
        return fail("cannot start a process: %s", strerror(errno));
    signal(SIGCHLD, SIG_DFL);
    session_raise_file_limit();
    session->holds_children = hold(pid);
    followed_add(session, pid);
    close(gate);
    while (status == STILL_RUNNING) {
        session_turn(session, signals, UINT64_MAX);
        bool reached_command;
        for (int signal; (signal = signals_take(signals, &reached_command));)
            if (!reached_command)
                kill(pid, signal);
        status = attend_to_children(session, pid);
    }
    session_detach(session);
    return status;
}

int run_under_probes(struct session_settings settings, char **command)
{
    struct session session;
    int status = session_open(&session, settings) ? run(&session, command) : STATUS_BAD_INPUT;
    session_free(&session);
    return status;
}
