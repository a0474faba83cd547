/* Probes are set for a process that exists, in a file that it has mapped. So that no import comes
 * first, ptrace holds each new process and each new program until they are. */
#include "ebpf/commands/commands.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/run/child.h"

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    SYSCALL_STOP = SIGTRAP | 0x80
};

struct run {
    struct session session;
    int signals;  /* a signalfd, only to wake the session */
    pid_t parent; /* `importtrace run`, or 0 */
};

static int become_command(const void *context)
{
    char *const *command = context;
    /* The command must survive a crash of the tracer. */
    prctl(PR_SET_PDEATHSIG, 0);
    execvp(command[0], command);
    int error = errno;
    fail("cannot run %s: %s", command[0], strerror(error));
    return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

/* Threads too, since any of them may fork. If the tracer dies, the kernel lets them all go. */
static bool seize_with_ptrace(pid_t pid)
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
    struct followed *process = session_find(session, thread);
    if (process && process->awaits_libpython && signal == SYSCALL_STOP)
        session_examine(session, process);
    ptrace(process && process->awaits_libpython ? PTRACE_SYSCALL : PTRACE_CONT, thread, 0,
           (long)(event || signal == SYSCALL_STOP ? 0 : signal));
}

static void prepare(void *context, pid_t command)
{
    struct run *run = context;
    int on_parent_death = 0;
    prctl(PR_GET_PDEATHSIG, &on_parent_death);
    if (on_parent_death) {
        /* Stay to pass a SIGKILL of the parent on, and to finish the traces. */
        run->parent = getppid();
        prctl(PR_SET_PDEATHSIG, SIGCHLD);
        /* The shell sees the parent stop. A stopped tracer would hold up the command's handlers. */
        signal(SIGTSTP, SIG_IGN);
        signal(SIGTTIN, SIG_IGN);
        signal(SIGTTOU, SIG_IGN);
    }
    session_raise_file_limit();
    run->session.holds_children = seize_with_ptrace(command);
    run->session.command = command;
    session_follow(&run->session, command);
}

static int record_until_signal(void *context, const sigset_t *signals, siginfo_t *info)
{
    struct run *run = context;
    if (run->signals < 0)
        run->signals = signalfd(-1, signals, SFD_CLOEXEC);
    session_turn(&run->session, run->signals, UINT64_MAX);
    return sigtimedwait(signals, info, &(struct timespec){0});
}

static bool reap(void *context, pid_t command, int *command_status)
{
    struct run *run = context;
    if (run->parent && getppid() != run->parent)
        kill(command, SIGKILL);
    int status;
    for (pid_t thread; (thread = waitpid(-1, &status, __WALL | WNOHANG)) > 0;) {
        if (WIFSTOPPED(status)) {
            resume(&run->session, thread, status);
        } else if (thread == command) {
            /* Signals are still blocked here, so none cuts the traces short. */
            session_detach(&run->session);
            *command_status = status;
            return true;
        }
    }
    return false;
}

int run_under_probes(struct session_settings settings, char **command)
{
    struct run run = {.signals = -1};
    struct child_watcher watcher = {&run, prepare, record_until_signal, reap};
    struct ending ending = {.status = STATUS_BAD_INPUT};
    if (session_open(&run.session, settings))
        ending = child_run(become_command, (const void *)command, true, &watcher);
    session_free(&run.session);
    return child_imitate(ending);
}
