#include "cli/run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/output.h"

/* A signal that was sent to the whole process group has reached the command already, and passing it
 * on would deliver it twice. A signal does not say who else got it. So an idle process, the
 * witness, waits in the group, and we ask whether it got the signal too. */
struct witness {
    pid_t pid;
    int socket;
};

/* Closes inherited descriptors up to `highest`. If we were started with a standard stream closed, a
 * descriptor of our own may have its number. Ours are close-on-exec, so those stay open. */
static void close_inherited(int highest)
{
    for (int number = 0; number <= highest; number++)
        if (fcntl(number, F_GETFD) == 0)
            close(number);
}

static bool take_pending(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    return sigtimedwait(&one, NULL, &(struct timespec){0}) == number;
}

static struct witness witness_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct witness){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        close_inherited(STDERR_FILENO);
        for (int number; recv(ends[1], &number, sizeof number, 0) > 0;)
            send(ends[1], &(bool){take_pending(number)}, sizeof(bool), MSG_NOSIGNAL);
        _exit(0);
    }
    close(ends[1]);
    return (struct witness){pid, ends[0]};
}

static bool witness_saw(struct witness witness, int number)
{
    bool saw = false;
    return send(witness.socket, &number, sizeof number, MSG_NOSIGNAL) > 0 &&
           recv(witness.socket, &saw, sizeof saw, 0) > 0 && saw;
}

static void witness_stop(struct witness witness)
{
    close(witness.socket);
    if (witness.pid > 0 && kill(witness.pid, SIGKILL) == 0)
        waitpid(witness.pid, NULL, 0);
}

/* Job control is left alone: the shell must see this process stop and go on with its group. */
static sigset_t relayed_signals(void)
{
    static const int kept[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t set;
    sigfillset(&set);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        sigdelset(&set, kept[i]);
    return set;
}

static void relay_until_end(pid_t child, struct witness witness, const sigset_t *relayed,
                            const struct child_watcher *watcher, struct ending *ending)
{
    int status = 0;
    for (bool ended = false; !ended;) {
        siginfo_t info;
        int number =
            watcher ? watcher->wait(watcher->context, relayed, &info) : sigwaitinfo(relayed, &info);
        if (number == SIGCHLD)
            ended = watcher ? watcher->reap(watcher->context, child, &status)
                            : waitpid(child, &status, WNOHANG) != 0;
        /* A failed write of ours raises SIGPIPE or SIGXFSZ, which is not the command's affair. */
        if (number < 0 || number == SIGCHLD || info.si_pid == getpid())
            continue;
        bool delivered = witness_saw(witness, number) && getpgid(child) == getpgrp();
        if (!delivered && info.si_pid != child)
            kill(child, number);
        ending->interrupted |=
            number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    ending->time_ns = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
    ending->pid = child;
    ending->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending->status = ending->signal ? 128 + ending->signal : WEXITSTATUS(status);
}

/* Python ignores SIGPIPE and SIGXFSZ, and exec keeps that setting. If both are ignored, take it
 * that `python -m importtrace` started us, and restore the defaults for the command. */
static void undo_python_launcher(void)
{
    struct sigaction on_pipe, on_size;
    sigaction(SIGPIPE, NULL, &on_pipe);
    sigaction(SIGXFSZ, NULL, &on_size);
    if (on_pipe.sa_handler == SIG_IGN && on_size.sa_handler == SIG_IGN) {
        signal(SIGPIPE, SIG_DFL);
        signal(SIGXFSZ, SIG_DFL);
    }
}

struct ending child_run(int (*become)(const void *context), const void *context, bool last,
                        const struct child_watcher *watcher)
{
    struct ending ending = {.status = STATUS_BAD_INPUT};
    /* The parent tells the child over this channel when to start, and the child reports back if it
     * could not. */
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0) {
        fail("cannot start the command: %s", strerror(errno));
        return ending;
    }
    sigset_t relayed = relayed_signals(), mask;
    sigprocmask(SIG_BLOCK, &relayed, &mask);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0) {
        /* We cannot catch SIGKILL to pass it on, so the kernel must kill the child when we die. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(channel[0]);
        if (recv(channel[1], &(char){0}, 1, 0) != 1)
            _exit(STATUS_BAD_INPUT);
        signal(SIGCHLD, on_child);
        undo_python_launcher();
        sigprocmask(SIG_SETMASK, &mask, NULL);
        int status = become(context);
        _exit(write(channel[1], "", 1) == 1 ? status : STATUS_BAD_INPUT);
    }
    if (child < 0)
        fail("cannot start the command: %s", strerror(errno));
    close(channel[1]);
    if (child > 0) {
        if (last)
            close_inherited(STDOUT_FILENO);
        struct witness witness = witness_start();
        if (watcher)
            watcher->prepare(watcher->context, child);
        send(channel[0], "", 1, MSG_NOSIGNAL);
        relay_until_end(child, witness, &relayed, watcher, &ending);
        witness_stop(witness);
        while (sigtimedwait(&relayed, NULL, &(struct timespec){0}) > 0)
            continue;
        ending.started = read(channel[0], &(char){0}, 1) == 0;
    }
    close(channel[0]);
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return ending;
}

int child_imitate(struct ending ending)
{
    if (ending.signal) {
        /* Die of the same signal, but without a core dump, which would overwrite the command's. */
        prctl(PR_SET_DUMPABLE, 0);
        signal(ending.signal, SIG_DFL);
        raise(ending.signal);
    }
    return ending.status;
}
