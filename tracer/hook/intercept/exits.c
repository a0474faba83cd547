#include "hook/intercept/exits.h"

#include "hook/children/arguments.h"
#include "hook/children/children.h"
#include "hook/children/quota.h"
#include "hook/ending.h"
#include "hook/forks.h"
#include "hook/intercept/hooks.h"

static _Thread_local struct {
    bool begun, runs_python;
    const char *program;
} exec;

static PyObject *on_fork(const struct call *call)
{
    /* Even a fork that has imported nothing gets its trace now, or its child would be unknown. */
    struct writer *writer = recorder_acquire();
    if (writer) {
        /* If the disk is nearly full, this process says so, and not each of its workers. */
        writer_check_room(writer);
        quota_prepare_fork();
        recorder_release();
    }
    recorder_expect_fork(true);
    PyObject *result = call_through(call);
    recorder_expect_fork(false);
    OWNED pid = peek_length(result) ? peek_item(result, 0) : Py_XNewRef(result);
    pid_t child = pid ? (pid_t)PyLong_AsLong(pid) : 0;
    writer = child > 0 ? recorder_acquire() : NULL;
    if (writer) {
        forks_write(writer, child);
        writer_flush(writer);
        recorder_release();
    }
    return result;
}

/* These return only if they fail, and the trace then goes on. */
static PyObject *call_sealed(const struct call *call)
{
    PyObject *result = call_through(call);
    struct writer *writer = recorder_has_file() ? recorder_acquire() : NULL;
    if (writer) {
        writer_flush(writer);
        recorder_release();
    }
    return result;
}

static PyObject *on_exit_at_once(const struct call *call)
{
    PyObject *status = call_argument(call, 0, TEXT("status"));
    int overflow;
    if (status && PyLong_Check(status))
        recorder_set_status((int)PyLong_AsLongAndOverflow(status, &overflow));
    ending_record();
    recorder_seal(END_EXIT);
    return call_sealed(call);
}

void exits_seal_for_exec(void)
{
    if (exec.begun)
        recorder_seal_for_exec(exec.program, exec.runs_python);
}

static PyObject *on_exec_program(const struct call *call)
{
    ending_record();
    struct copies copies = {0};
    struct launch launch = {.program = copy_path(&copies, call_argument(call, 0, TEXT("path"))),
                            .words = copy_words(&copies, call_argument(call, 1, TEXT("argv"))),
                            .environment =
                                copy_environment(&copies, call_argument(call, 2, TEXT("env")))};
    if (!launch.program && launch.words)
        launch.program = launch.words[0];
    exec.program = launch.program;
    exec.runs_python = children_before_exec(&launch);
    /* A child that has imported nothing has no file yet, in which to say where it went. */
    if (exec.runs_python && !recorder_has_file() && recorder_acquire())
        recorder_release();
    exec.begun = true;
    exits_seal_for_exec();
    PyObject *result = call_sealed(call);
    exec.begun = false;
    copies_free(&copies);
    return result;
}

HOOK(fork_process, on_fork, "posix", "fork", .optional = true);
HOOK(fork_with_terminal, on_fork, "posix", "forkpty", .optional = true);
HOOK(exit_at_once, on_exit_at_once, "posix", "_exit", .optional = true);
HOOK(exec_program, on_exec_program, "posix", "execv", .optional = true);
HOOK(exec_with_environment, on_exec_program, "posix", "execve", .optional = true);
