#include "hook/children/children.h"

#include <signal.h>
#include <sys/wait.h>

#include "hook/children/arguments.h"
#include "hook/children/handover.h"
#include "hook/children/loan.h"
#include "hook/children/quota.h"
#include "hook/ending.h"
#include "hook/hits.h"
#include "hook/intercept/hooks.h"
#include "hook/peek.h"
#include "trace/write/launch/start.h"

enum {
    MOST_ARGUMENTS = 32
};

struct child {
    pid_t pid; /* 0 if it is not known */
    uint64_t time_ns;
    bool is_python, needs_handover, has_handover, needs_loan, takes_loan;
};

static void plan(const struct python_start *start, void *context)
{
    struct child *child = context;
    const char *reason = start_obstacle(start, recorder_settings()->destination);
    child->is_python = true;
    child->needs_handover = reason && reason != REASON_SWITCHED_OFF && reason != REASON_ELSEWHERE &&
                            handover_is_safe(start);
    child->needs_loan |= !reason && !start->ignore_flag && !child_has_this_recorder(start);
    child->takes_loan = !reason && handover_is_safe(start);
}

static void write_start(const struct python_start *start, void *context)
{
    const struct child *child = context;
    const char *reason =
        child->has_handover ? NULL : start_obstacle(start, recorder_settings()->destination);
    if (!start_can_be_judged(start, reason))
        return;
    struct identity identity = child->pid ? identity_of(child->pid) : (struct identity){0};
    struct writer *writer = identity.died_before_exec ? NULL : recorder_acquire();
    if (!writer)
        return;
    if (!quota_lists_python(start, reason, child->pid)) {
        recorder_release();
        return;
    }
    writer_metadata(writer, METADATA_CHILD, &threadless_track, child->time_ns);
    if (child->pid)
        writer_integer(writer, KEY_CHILD_PID, child->pid);
    writer_string(writer, KEY_IDENTITY, *identity.own ? identity.own : NULL);
    start_write(writer, start, reason);
    writer_done(writer);
    writer_flush(writer);
    recorder_release();
}

static void write_unless_same_process(const struct python_start *start, void *context)
{
    if (start->wrapped)
        write_start(start, context);
    else
        ((struct child *)context)->is_python = true;
}

bool children_before_exec(const struct launch *launch)
{
    struct child child = {.pid = getpid(), .time_ns = writer_now_ns()};
    launch_find_pythons(launch, write_unless_same_process, &child);
    return child.is_python;
}

static pid_t pid_in(PyObject *number)
{
    int overflow;
    return number && PyLong_Check(number) ? (pid_t)PyLong_AsLongAndOverflow(number, &overflow) : 0;
}

/* A function that starts a program and gives its pid. */
struct spawner {
    struct launch (*read)(const struct call *call, struct copies *copies);
    Py_ssize_t environment; /* the position of that argument */
    bool takes_list;
};

static PyObject *call_with(const struct call *call, Py_ssize_t position, PyObject *value)
{
    Py_ssize_t positional = PyVectorcall_NARGS(call->nargsf);
    PyObject *arguments[MOST_ARGUMENTS];
    for (Py_ssize_t i = 0; i < positional + peek_length(call->kwnames); i++)
        arguments[i] = i == position ? value : call->args[i];
    return call_through(
        &(struct call){call->hook, call->callable, arguments, (size_t)positional, call->kwnames});
}

static PyObject *spawn(const struct call *call, const struct spawner *spawner, bool may_hand_over)
{
    Py_ssize_t positional = PyVectorcall_NARGS(call->nargsf);
    if (positional <= spawner->environment ||
        positional + peek_length(call->kwnames) > MOST_ARGUMENTS)
        return call_through(call);
    struct child child = {.time_ns = writer_now_ns()};
    struct copies copies = {0};
    struct launch launch = spawner->read(call, &copies);
    launch_find_pythons(&launch, plan, &child);
    OWNED handed = child.needs_handover && may_hand_over
                       ? handover_environment(launch.environment, spawner->takes_list)
                       : NULL;
    child.has_handover = handed != NULL;
    if (child.needs_loan && may_hand_over && !handed)
        handed = loan_lend(launch.environment, spawner->takes_list);
    else if (child.takes_loan && may_hand_over)
        handed = loan_pass_on(launch.environment, spawner->takes_list);
    PyObject *result = handed ? call_with(call, spawner->environment, handed) : call_through(call);
    child.pid = pid_in(result);
    /* The call has asked each pathlib path for its text. */
    if (child.pid > 0 && copies.met_unreadable)
        launch = spawner->read(call, &copies);
    if (child.pid > 0 && (child.is_python || copies.met_unreadable))
        launch_find_pythons(&launch, write_start, &child);
    copies_free(&copies);
    return result;
}

enum {
    FORK_EXEC_WORDS,
    FORK_EXEC_PROGRAMS, /* tried in turn */
    FORK_EXEC_DIRECTORY = 4,
    FORK_EXEC_ENVIRONMENT
};

static struct launch read_fork_exec(const struct call *call, struct copies *copies)
{
    const char **programs = copy_words(copies, call->args[FORK_EXEC_PROGRAMS]);
    while (programs && programs[0] && programs[1] && access(*programs, X_OK) != 0)
        programs++;
    return (struct launch){programs ? *programs : NULL,
                           copy_words(copies, call->args[FORK_EXEC_WORDS]),
                           copy_environment(copies, call->args[FORK_EXEC_ENVIRONMENT]),
                           copy_path(copies, call->args[FORK_EXEC_DIRECTORY])};
}

/* Behind subprocess, asyncio and multiprocessing. */
static PyObject *on_fork_exec(const struct call *call)
{
    /* A preexec_fn may set variables, which only an inherited environment would carry. */
    bool has_function = false;
    for (Py_ssize_t i = FORK_EXEC_ENVIRONMENT; i < PyVectorcall_NARGS(call->nargsf); i++)
        has_function |= PyCallable_Check(call->args[i]);
    return spawn(call, &(struct spawner){read_fork_exec, FORK_EXEC_ENVIRONMENT, true},
                 !has_function);
}

static struct launch read_posix_spawn(const struct call *call, struct copies *copies)
{
    return (struct launch){copy_path(copies, call->args[0]), copy_words(copies, call->args[1]),
                           copy_environment(copies, call->args[2]), NULL};
}

static PyObject *on_posix_spawn(const struct call *call)
{
    PyObject *environment = call_argument(call, 2, TEXT("env"));
    OWNED dict = environment_dict(environment);
    return spawn(call, &(struct spawner){read_posix_spawn, 2, false},
                 dict || (environment == Py_None && interpreter_spawns_with_none));
}

/* It gives no pid, and returns only when the command has ended. */
static PyObject *on_system(const struct call *call)
{
    struct copies copies = {0};
    const char *words[] = {"sh", "-c", copy_path(&copies, call_argument(call, 0, TEXT("command"))),
                           NULL};
    launch_find_pythons(&(struct launch){"/bin/sh", words, (const char **)environ, NULL},
                        write_start, &(struct child){.time_ns = writer_now_ns()});
    copies_free(&copies);
    return call_through(call);
}

/* It leaves the child for the program to wait for. */
static bool has_died(pid_t child)
{
    int program_errno = errno;
    siginfo_t death = {0};
    waitid(P_PID, (id_t)child, &death, WEXITED | WNOHANG | WNOWAIT);
    errno = program_errno;
    return death.si_pid != 0;
}

/* Tells a worker that its pool ended from one that crashed. A group is noted as its leader. */
static PyObject *on_kill(const struct call *call)
{
    pid_t target = pid_in(call_argument(call, 0, TEXT("pid")));
    int signal = pid_in(call_argument(call, 1, TEXT("signal")));
    pid_t pid = target < -1 && target > INT_MIN ? -target : target;
    bool ends = signal == SIGTERM || signal == SIGKILL || signal == SIGINT || signal == SIGQUIT ||
                signal == SIGHUP;
    if (pid == 0 || pid == getpid())
        ending_look_for_uncaught();
    if (!ends || pid <= 0 || pid == getpid() || !recorder_has_file() || has_died(pid))
        return call_through(call);
    uint64_t time_ns = writer_now_ns();
    PyObject *result = call_through(call);
    struct writer *writer = result ? recorder_acquire() : NULL;
    if (!writer)
        return result;
    if (quota_lists_signal(pid, recorder_settings()->destination)) {
        writer_metadata(writer, METADATA_CHILD, &threadless_track, time_ns);
        writer_integer(writer, KEY_CHILD_PID, pid);
        writer_integer(writer, KEY_SIGNAL, signal);
        writer_done(writer);
        writer_flush(writer);
    }
    recorder_release();
    return result;
}

HOOK(fork_exec, on_fork_exec, "_posixsubprocess", "fork_exec", .optional = true);
HOOK(spawn_program, on_posix_spawn, "posix", "posix_spawn", .optional = true);
HOOK(spawn_on_path, on_posix_spawn, "posix", "posix_spawnp", .optional = true);
HOOK(run_shell, on_system, "posix", "system", .optional = true);
HOOK(send_signal, on_kill, "posix", "kill", .optional = true);
HOOK(signal_group, on_kill, "posix", "killpg", .optional = true);
