#include "cli/fix/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/fix/waits.h"

enum {
    MOST_OUTPUT = 4 << 20,
    TICK_MS = 20,
    SAMPLE_MS = 5, /* a descendant's waits in its last few milliseconds are missed */
    GRACE_NS = 2000000000,
    WATCH = 3
};

static struct {
    int descriptor, pending;
    sigset_t original;
    void (*clean_up)(void *context);
    void *context;
} interrupts;

struct child {
    pid_t pid;
    const struct launch *launch;
    struct pollfd polled[4]; /* the two streams, signals, and the watch on its writes */
    struct waits waits;
    char *texts[2];
    size_t lengths[2];
    uint32_t digests[2]; /* of what did not fit in the texts */
};

static int64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

void process_hold_interrupts(void (*clean_up)(void *context), void *context)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGCHLD};
    signal(SIGCHLD, SIG_DFL);
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &held, &interrupts.original);
    interrupts.descriptor = signalfd(-1, &held, SFD_NONBLOCK | SFD_CLOEXEC);
    interrupts.clean_up = clean_up;
    interrupts.context = context;
}

static void take_signals(void)
{
    for (struct signalfd_siginfo info; read(interrupts.descriptor, &info, sizeof info) > 0;)
        if (info.ssi_signo != SIGCHLD)
            interrupts.pending = (int)info.ssi_signo;
}

void process_obey_interrupt(void)
{
    take_signals();
    if (!interrupts.pending)
        return;
    interrupts.clean_up(interrupts.context);
    fail("interrupted; no file was changed");
    sigprocmask(SIG_SETMASK, &interrupts.original, NULL);
    raise(interrupts.pending);
    _exit(128 + interrupts.pending);
}

/* Returns whether there was any output. */
static bool collect(struct child *child, int wait_ms)
{
    poll(child->polled, COUNT_OF(child->polled), wait_ms);
    take_signals();
    if (child->polled[WATCH].revents & POLLIN)
        write_watch_answer(child->polled[WATCH].fd, &child->launch->listeners);
    bool any = false;
    for (size_t i = 0; i < 2; i++) {
        char block[1 << 16];
        ssize_t count = read(child->polled[i].fd, block, sizeof block);
        if (count == 0) {
            close(child->polled[i].fd);
            child->polled[i].fd = -1;
        }
        for (ssize_t j = 0; j < count; j++) {
            if (child->lengths[i] < MOST_OUTPUT)
                child->texts[i][child->lengths[i]++] = (char)(block[j] ? block[j] : 1);
            else
                child->digests[i] = child->digests[i] * 31 + (unsigned char)block[j] + 1;
        }
        any |= count > 0;
    }
    return any;
}

/* It is not reaped, so that its id still names its group. */
static bool has_ended(const struct child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static enum run_end watch(struct child *child, const struct launch *launch, int64_t start_ns)
{
    int64_t sampled_ns = start_ns;
    for (bool ended = false;; ended = has_ended(child)) {
        bool any = collect(child, ended ? 0 : SAMPLE_MS);
        if (now_ns() - sampled_ns >= SAMPLE_MS * INT64_C(1000000)) {
            sampled_ns = now_ns();
            waits_sample(&child->waits, child->pid);
        }
        char *found = launch->until && any ? strstr(child->texts[0], launch->until) : NULL;
        if (found) {
            found[strlen(launch->until)] = '\0';
            return RUN_READY;
        }
        if (ended && !any)
            return RUN_EXITED;
        if (interrupts.pending || (launch->limit_ns && now_ns() - start_ns > launch->limit_ns))
            return RUN_TIMED_OUT;
    }
}

/* Whoever answers creates the file at once, and fills it later. There may be nobody. */
static void await_answer(struct child *child, const struct launch *launch)
{
    kill(-child->pid, SIGURG);
    for (int64_t start_ns = now_ns(); !interrupts.pending && !has_ended(child);) {
        struct stat status;
        bool is_begun = stat(launch->awaited, &status) == 0;
        if ((is_begun && status.st_size) ||
            now_ns() - start_ns > (is_begun ? launch->limit_ns : GRACE_NS))
            return;
        collect(child, TICK_MS);
    }
}

static void ask_to_stop(struct child *child)
{
    kill(-child->pid, SIGTERM);
    for (int64_t end_ns = now_ns() + GRACE_NS; now_ns() < end_ns && !has_ended(child);)
        collect(child, TICK_MS);
}

static void become(const struct launch *launch, const int streams[3], int errors)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &interrupts.original, NULL);
    for (int i = 0; i < 3; i++)
        dup2(streams[i], i);
    launch->prepare(launch->listeners.context);
    write_watch_send(errors, &launch->listeners);
    execvp(launch->words[0], (char *const *)launch->words);
    int cause = errno;
    /* The watch may stop a write, and nobody answers it yet. */
    struct iovec bytes = {&cause, sizeof cause};
    _exit(sendmsg(errors, &(struct msghdr){.msg_iov = &bytes, .msg_iovlen = 1}, 0) > 0);
}

/* Returns errno. */
static int start(struct child *child, const struct launch *launch, int input)
{
    int out[2], err[2], errors[2], cause = 0;
    if (pipe2(out, O_CLOEXEC) || pipe2(err, O_CLOEXEC) ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, errors) || (child->pid = fork()) < 0)
        return errno;
    if (child->pid == 0)
        become(launch, (int[]){input, out[1], launch->until ? out[1] : err[1]}, errors[1]);
    int ours[] = {out[0], err[0], interrupts.descriptor}, theirs[] = {out[1], err[1], errors[1]};
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        fcntl(ours[i], F_SETFL, O_NONBLOCK);
        child->polled[i] = (struct pollfd){.fd = ours[i], .events = POLLIN};
        close(theirs[i]);
    }
    child->polled[WATCH] = (struct pollfd){.fd = write_watch_receive(errors[0]), .events = POLLIN};
    if (read(errors[0], &cause, sizeof cause) > 0)
        waitpid(child->pid, NULL, 0);
    close(errors[0]);
    return cause;
}

static void finish(struct child *child, const struct launch *launch, struct outcome *outcome)
{
    if (outcome->end == RUN_READY && launch->awaited)
        await_answer(child, launch);
    if (outcome->end != RUN_EXITED)
        ask_to_stop(child);
    kill(-child->pid, SIGKILL);
    int status = 0;
    struct rusage usage = {0};
    wait4(child->pid, &status, 0, &usage);
    if (outcome->end == RUN_EXITED)
        outcome->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    outcome->cpu_ns = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000 +
                      (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

struct outcome process_run(const struct launch *launch)
{
    process_obey_interrupt();
    struct child child = {
        .launch = launch,
        .polled = {{.fd = -1}, {.fd = -1}, [WATCH] = {.fd = -1}},
        .texts = {memory_array(MOST_OUTPUT + 1, 1), memory_array(MOST_OUTPUT + 1, 1)}};
    /* One byte shows whether it reads, and answers no question with a yes. */
    int input = memfd_create("input", MFD_CLOEXEC);
    int64_t start_ns = now_ns();
    int cause = pwrite(input, "\4", 1, 0) == 1 ? start(&child, launch, input) : errno;
    struct outcome outcome = {.end = RUN_NOT_STARTED, .status = cause};
    if (!cause) {
        outcome.end = watch(&child, launch, start_ns);
        outcome.wall_ns = now_ns() - start_ns;
        waits_sample(&child.waits, child.pid);
        outcome.time_ns = waits_subtract(&child.waits, outcome.wall_ns);
        finish(&child, launch, &outcome);
    }
    outcome.read_input = lseek(input, 0, SEEK_CUR) > 0;
    close(input);
    for (size_t i = 0; i < 2; i++) {
        close(child.polled[i].fd);
        outcome.streams[i] =
            child.digests[i] && outcome.end != RUN_READY
                ? arena_printf(command_arena, "%s\nmore output, with checksum %x\n", child.texts[i],
                               child.digests[i])
                : arena_printf(command_arena, "%s", child.texts[i]);
        free(child.texts[i]);
    }
    outcome.is_watched = child.polled[WATCH].fd >= 0;
    write_watch_close(child.polled[WATCH].fd);
    return outcome;
}

static const char *last_line(const char *text)
{
    size_t end = strlen(text);
    while (end && strchr(" \r\n", text[end - 1]))
        end--;
    const char *newline = memrchr(text, '\n', end), *line = newline ? newline + 1 : text;
    return arena_printf(command_arena, "%.*s", (int)MIN(text + end - line, 200), line);
}

const char *outcome_words(const struct outcome *outcome)
{
    if (outcome->end == RUN_NOT_STARTED)
        return arena_printf(command_arena, "cannot be run: %s", strerror(outcome->status));
    if (outcome->end == RUN_TIMED_OUT)
        return arena_printf(command_arena, "is still running after %.0f s",
                            (double)outcome->wall_ns / 1e9);
    const char *line = last_line(outcome->streams[*outcome->streams[1] != '\0']);
    return arena_printf(command_arena, "exits with status %d%s%s", outcome->status,
                        *line ? ": " : "", line);
}
