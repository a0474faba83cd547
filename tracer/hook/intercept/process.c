#include "hook/intercept/process.h"

#include "hook/peek.h"

static void write_path(struct writer *writer, struct span *span)
{
    writer_text(writer, KEY_PATH, peek_text(span->held[0]));
}

static const struct span_kind startup_kind = {CATEGORY_STARTUP, .write_start = write_path};

static PyObject *file_name_of(PyObject *path)
{
    Py_ssize_t length = PyUnicode_GET_LENGTH(path);
    PyObject *name =
        PyUnicode_Substring(path, PyUnicode_FindChar(path, '/', 0, length, -1) + 1, length);
    PyErr_Clear();
    return name;
}

static struct span *for_file(struct span *span, PyObject *path)
{
    span->held[0] = Py_NewRef(path);
    span->held[1] = file_name_of(path);
    span->name = span->held[1] ? peek_text(span->held[1]) : TEXT("");
    span->flush_at_close = true;
    return span;
}

PyObject *call_as_startup(const struct call *call, PyObject *path)
{
    if (!path || !PyUnicode_Check(path))
        return call_through(call);
    OWNED name = file_name_of(path);
    /* Many venvs run each file twice. Ours has done its work, and is no part of the program. */
    if (peek_equals(name, TEXT("000-importtrace.pth")))
        Py_RETURN_NONE;
    return call_and_close(call, for_file(span_open(span_current(), &startup_kind, NO_TEXT), path));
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

static const struct span_kind entry_points_scope = {.is_scope = true};

static PyObject *on_entry_points(const struct call *call)
{
    return call_and_close(call, span_open(span_current(), &entry_points_scope, NO_TEXT));
}

/* site announces each entry point of a .start file, then resolves it and calls it. */
static PyObject *on_site_trace(const struct call *call)
{
    struct frame *loop = frame_current();
    struct span *scope =
        frame_is_named(loop, TEXT("_execute_start_entrypoints")) ? span_current() : NULL;
    if (scope && scope->kind == &startup_kind) {
        struct span *previous = scope;
        scope = scope->parent;
        span_close(previous);
    }
    PyObject *path = frame_local(loop, TEXT("filename"));
    if (span_is(scope, &entry_points_scope) && path && PyUnicode_Check(path))
        for_file(span_leave_open(scope, &startup_kind, NO_TEXT), path);
    return call_through(call);
}

HOOK(entry_points, on_entry_points, "site", "StartupState._execute_start_entrypoints",
     .optional = true);
HOOK(site_trace, on_site_trace, "site", "_trace", .optional = true);
HOOK(addpackage, on_addpackage, "site", "addpackage", .optional = true);
