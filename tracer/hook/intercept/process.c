#include "hook/intercept/process.h"

#include "hook/peek.h"

static const struct span_kind startup_kind = {CATEGORY_STARTUP, .write_start = span_write_path};

PyObject *call_as_startup(const struct call *call, PyObject *path)
{
    if (!path || !PyUnicode_Check(path))
        return call_through(call);
    Py_ssize_t length = PyUnicode_GET_LENGTH(path);
    OWNED name =
        PyUnicode_Substring(path, PyUnicode_FindChar(path, '/', 0, length, -1) + 1, length);
    PyErr_Clear();
    /* Many venvs run each file twice. Ours has done its work, and is no part of the program. */
    if (peek_equals(name, TEXT("000-importtrace.pth")))
        Py_RETURN_NONE;
    struct span *span = span_open(span_current(), &startup_kind, name ? peek_text(name) : TEXT(""));
    span->held[0] = Py_NewRef(path);
    span->flush_at_close = true;
    return call_and_close(call, span);
}

/* From 3.15, site runs the lines of all .pth files in one later pass: see the hook on exec. */
static PyObject *on_addpackage(const struct call *call)
{
    PyObject *directory = call_argument(call, 0, TEXT("sitedir"));
    PyObject *name = call_argument(call, 1, TEXT("name"));
    OWNED path = is_string(directory) && is_string(name)
                     ? PyUnicode_FromFormat("%U/%U", directory, name)
                     : NULL;
    PyErr_Clear();
    return call_as_startup(call, path);
}

/* These return only if they fail, and the trace then goes on. */
static PyObject *call_sealed(const struct call *call, const char *reason)
{
    recorder_seal(reason);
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
    return call_sealed(call, END_EXIT);
}

static PyObject *on_exec_program(const struct call *call)
{
    return call_sealed(call, END_EXEC);
}

HOOK(addpackage, on_addpackage, "site", "addpackage", .optional = true);
HOOK(exit_at_once, on_exit_at_once, "posix", "_exit", .optional = true);
HOOK(exec_program, on_exec_program, "posix", "execv", .optional = true);
HOOK(exec_with_environment, on_exec_program, "posix", "execve", .optional = true);
