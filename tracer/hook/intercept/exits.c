#include "hook/intercept/exits.h"

#include "hook/ending.h"
#include "hook/forks.h"
#include "hook/intercept/hooks.h"
#include "trace/write/program.h"

static _Thread_local struct {
    bool begun, runs_python;
    const char *program;
} exec;

static PyObject *on_fork(const struct call *call)
{
    recorder_expect_fork(true);
    PyObject *result = call_through(call);
    recorder_expect_fork(false);
    OWNED pid = peek_length(result) ? peek_item(result, 0) : Py_XNewRef(result);
    pid_t child = pid ? (pid_t)PyLong_AsLong(pid) : 0;
    struct writer *writer = child > 0 && recorder_has_file() ? recorder_acquire() : NULL;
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

/* As bytes. A path object is not asked, since that could run the program's code. */
static PyObject *plain_path(PyObject *path)
{
    PyObject *bytes = is_string(path)               ? PyUnicode_EncodeFSDefault(path)
                      : path && PyBytes_Check(path) ? Py_NewRef(path)
                                                    : NULL;
    PyErr_Clear();
    return bytes;
}

/* `env NAME=value python` is a Python too. */
static bool env_runs_python(const char *program, PyObject *arguments)
{
    for (Py_ssize_t i = 1; strcmp(basename(program), "env") == 0 && i < peek_length(arguments);
         i++) {
        OWNED item = peek_item(arguments, i);
        OWNED word = plain_path(item);
        if (word && !strchr(PyBytes_AS_STRING(word), '=') &&
            program_is_python(PyBytes_AS_STRING(word)))
            return true;
    }
    return false;
}

void exits_seal_for_exec(void)
{
    if (exec.begun)
        recorder_seal_for_exec(exec.program, exec.runs_python);
}

static PyObject *on_exec_program(const struct call *call)
{
    ending_record();
    PyObject *arguments = call_argument(call, 1, TEXT("argv"));
    OWNED first = peek_item(arguments, 0);
    OWNED path = plain_path(call_argument(call, 0, TEXT("path")));
    if (!path)
        path = plain_path(first);
    const char *program = path ? PyBytes_AS_STRING(path) : NULL;
    exec.program = program;
    exec.runs_python =
        program && (program_is_python(program) || env_runs_python(program, arguments));
    /* A child that has imported nothing has no file yet, in which to say where it went. */
    if (exec.runs_python && !recorder_has_file() && recorder_acquire())
        recorder_release();
    exec.begun = true;
    exits_seal_for_exec();
    PyObject *result = call_sealed(call);
    exec.begun = false;
    return result;
}

HOOK(fork_process, on_fork, "posix", "fork", .optional = true);
HOOK(fork_with_terminal, on_fork, "posix", "forkpty", .optional = true);
HOOK(exit_at_once, on_exit_at_once, "posix", "_exit", .optional = true);
HOOK(exec_program, on_exec_program, "posix", "execv", .optional = true);
HOOK(exec_with_environment, on_exec_program, "posix", "execve", .optional = true);
