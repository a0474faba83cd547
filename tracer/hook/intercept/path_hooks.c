/* importlib does nothing between one path hook and the next. The standard hooks mark their own
 * start and end, and the gaps between them belong to the program's hooks. Several of those in
 * a row therefore share one span. */
#include "hook/intercept/hooks.h"
#include "hook/peek.h"
#include "hook/spans/finder_span.h"

static const struct span_kind path_hooks_scope = {.is_scope = true};

#define MODULE_NAME(scope) ((scope)->held[0])
#define ENTRY(scope) ((scope)->held[1])
#define PATH_HOOKS(scope) ((scope)->held[2])

static bool is_standard(PyObject *hook)
{
    struct text name = peek_type_name(hook);
    return name.layout <= TEXT_LATIN1 && (strcmp(name.data, "zipimporter") == 0 ||
                                          strcmp(name.data, "path_hook_for_FileFinder") == 0);
}

static struct span *open_hook(struct span *scope, Py_ssize_t position)
{
    OWNED hook = peek_item(PATH_HOOKS(scope), position);
    if (!hook)
        return NULL;
    struct span *span = finder_open(scope, FINDER_HOOK, hook, MODULE_NAME(scope), ENTRY(scope));
    struct finder_call *call = finder_call_of(span, FINDER_HOOK);
    call->position = position;
    call->shared_until = position + 1;
    while (!is_standard(hook)) {
        OWNED next = peek_item(PATH_HOOKS(scope), call->shared_until);
        if (!next || is_standard(next))
            break;
        call->shared_until++;
    }
    return span;
}

static Py_ssize_t position_of(PyObject *hook, PyObject *hooks, Py_ssize_t from)
{
    for (Py_ssize_t i = from; i < peek_length(hooks); i++) {
        OWNED each = peek_item(hooks, i);
        if (each == hook)
            return i;
    }
    return -1;
}

static PyObject *on_standard_hook(const struct call *call)
{
    struct span *span = span_current();
    struct finder_call *open = finder_call_of(span, FINDER_HOOK);
    if (!open || !frame_is_named(frame_current(), TEXT("_path_hooks")))
        return call_through(call);
    struct span *scope = span->parent;
    Py_ssize_t position =
        position_of(frame_local(frame_current(), TEXT("hook")), PATH_HOOKS(scope), open->position);
    if (position > open->position) {
        open->shared_until = position;
        span_close(span);
        span = open_hook(scope, position);
    }
    PyObject *result = call_through(call);
    if (!result && span && position >= 0 && PyErr_ExceptionMatches(PyExc_ImportError)) {
        span_close(span);
        open_hook(scope, position + 1);
    }
    return result;
}

static PyObject *on_path_hooks(const struct call *call)
{
    struct span *scope = span_open(span_current(), &path_hooks_scope, NO_TEXT);
    MODULE_NAME(scope) = Py_XNewRef(frame_local(frame_caller(frame_current()), TEXT("fullname")));
    /* On 3.9 the class comes first. */
    Py_ssize_t position = PyVectorcall_NARGS(call->nargsf) > 1;
    ENTRY(scope) = Py_XNewRef(call_argument(call, position, TEXT("path")));
    PATH_HOOKS(scope) = Py_XNewRef(PySys_GetObject("path_hooks"));
    open_hook(scope, 0);
    PyObject *finder = call_through(call);
    struct finder_call *last = finder_call_of(span_current(), FINDER_HOOK);
    if (last)
        last->found = is_something(finder);
    span_close(scope);
    return finder;
}

HOOK(path_hooks, on_path_hooks, BOOTSTRAP_EXTERNAL, "PathFinder._path_hooks", .for_finders = true);
HOOK(zip_hook, on_standard_hook, "zipimport", "zipimporter.__init__", .for_finders = true);
HOOK(directory_hook, on_standard_hook, "sys", "path_hooks[]path_hook_for_FileFinder",
     .optional = true, .for_finders = true);
