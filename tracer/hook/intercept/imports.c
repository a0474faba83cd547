/* The ways into the import system. Each opens an `import` span. */
#include "hook/compat/bindings.h"
#include "hook/intercept/gc.h"
#include "hook/intercept/install.h"
#include "hook/intercept/lazy.h"
#include "hook/intercept/reification.h"
#include "hook/peek.h"
#include "hook/spans/import_span.h"
#include "hook/spans/module_span.h"
#include "hook/uses/uses.h"

/* The program may wrap __import__. The statement is then a few frames further out. */
static struct frame *statement_behind_wrappers(struct frame *frame, PyObject *globals)
{
    enum {
        MOST_WRAPPERS = 8
    };
    for (int i = 0; frame && i < MOST_WRAPPERS; i++, frame = frame_caller(frame))
        if (frame_runs_import_statement(frame))
            return i > 0 && frame_globals(frame) == globals ? frame : NULL;
    return NULL;
}

/* Who called __import__, if not a statement directly. The interpreter's own calls are told by
 * their arguments: it passes the globals twice, and from PyImport_Import an empty list. */
static void identify_caller(const struct call *call, struct import *import)
{
    PyObject *globals = import->request.context;
    bool globals_twice = PyVectorcall_NARGS(call->nargsf) == 5 && call->args[2] == globals;
    struct frame *frame = import->site;
    if (globals_twice && PyList_CheckExact(import->fromlist) && !peek_length(import->fromlist)) {
        /* Python code can pass the same, but only the evaluator sets this flag. */
        bool from_bytecode = call->nargsf & PY_VECTORCALL_ARGUMENTS_OFFSET;
        if (!from_bytecode || !frame || frame_globals(frame) != globals)
            import->via = VIA_C;
        return;
    }
    struct frame *statement =
        frame && frame_globals(frame) != globals ? statement_behind_wrappers(frame, globals) : NULL;
    if (statement) {
        import->via = VIA_STATEMENT;
        import->site = statement;
    } else if (globals_twice) {
        import->declaration = lazy_find(import->request.name, import->fromlist, globals);
        if (import->declaration)
            import->via = VIA_LAZY;
    }
}

__attribute__((noinline)) static PyObject *on_import_call(const struct call *call,
                                                          struct frame *frame)
{
    if (PyVectorcall_NARGS(call->nargsf) == 1 && import_around(span_current()) &&
        frame_is_named(frame, TEXT("_call_with_frames_removed")))
        return call_through(call); /* a step of an import that began with the fast path */
    struct import import = {
        .request = request_of_call(call),
        .fromlist = call_argument(call, 3, TEXT("fromlist")),
        .site = frame,
        .via = VIA_DUNDER_IMPORT,
    };
    identify_caller(call, &import);
    struct reification reification = reification_suspend();
    struct span *span = import_open(&import, span_current(), frame);
    PyObject *result = import_close(span, call_through(call));
    reification_resume(reification, import.request.name);
    return result;
}

/* This is what a statement would have done itself. Calling the builtin costs a recursion level
 * before 3.12. */
static PyObject *import_directly(PyObject *const *args, int level)
{
    return PyImport_ImportModuleLevelObject(args[0], args[1], args[2], args[3], level);
}

__attribute__((noinline)) static PyObject *run_statement(struct import import,
                                                         PyObject *const *args)
{
    uses_before_statement(&import);
    struct span *span = import_open(&import, span_current(), import.site);
    return import_close(span, import_directly(args, import.request.level));
}

INLINED static PyObject *on_dunder_import(const struct call *call)
{
    struct frame *frame = frame_current();
    PyObject *const *args = call->args;
    if (!frame || !frame_runs_import_statement(frame) || !call->hook->stock_definition ||
        PyVectorcall_NARGS(call->nargsf) != 5 || PyList_Check(args[3]))
        return on_import_call(call, frame);

    const struct import import = {
        .request = request_of_call(call), .fromlist = args[3], .site = frame, .via = VIA_STATEMENT};
    struct reification reification = reification_suspend();
    uint64_t repeat = frame_binds_globals(frame) ? 0 : import_open_repeat(&import, span_current());
    PyObject *result =
        repeat ? import_close_repeat(frame, repeat, import_directly(args, import.request.level))
               : run_statement(import, args);
    reification_resume(reification, import.request.name);
    return result;
}

static PyObject *call_as_import(const struct call *call, struct import import)
{
    import.site = frame_current();
    struct span *span = import_open(&import, span_current(), import.site);
    return import_close(span, call_through(call));
}

static PyObject *on_import_module(const struct call *call)
{
    struct request request = {
        .name = call_argument(call, 0, TEXT("name")),
        .name_has_dots = true,
        .context = call_argument(call, 1, TEXT("package")),
    };
    while ((unsigned)request.level < peek_text(request.name).length &&
           PyUnicode_READ_CHAR(request.name, request.level) == '.')
        request.level++;
    return call_as_import(call, (struct import){request, .via = VIA_IMPORT_MODULE});
}

static PyObject *on_reload(const struct call *call)
{
    OWNED name = module_name_in(peek_namespace(call_argument(call, 0, TEXT("module"))));
    return call_as_import(call, (struct import){{.name = name}, .via = VIA_RELOAD});
}

/* For a miss that came through no hook: the interpreter took its fast path, or C code has called
 * the import system directly. */
static struct span *open_direct_import(PyObject *name, struct span *parent, bool reifying)
{
    struct frame *frame = frame_current();
    struct import import = {{.name = name}, .site = frame, .via = VIA_C};
    if (frame_is_named(frame, TEXT("_find_and_load_lazy_submodule"))) {
        import.site = frame_caller(frame);
        import.declaration = lazy_find(name, NULL, NULL);
        import.via = VIA_LAZY;
    } else if (reifying) {
        import = reification_import(name);
    } else if (frame && frame_runs_import_statement(frame)) {
        import.via = VIA_STATEMENT;
    }
    return import_open(&import, parent, frame);
}

static PyObject *find_and_load_inside(const struct call *call, struct span *parent)
{
    if (stack_is_short()) {
        import_around(parent)->ran_module = true;
        return call_unhooked(call);
    }
    bool outermost = !parent->module;
    if (outermost)
        gc_spans_adjust(1, 0);
    PyObject *result = call_and_close(call, span_open(parent, &find_and_load_scope, NO_TEXT));
    if (outermost)
        gc_spans_adjust(-1, 0);
    return result;
}

/* Every miss comes here. */
static PyObject *on_find_and_load(const struct call *call)
{
    struct reification reification = reification_suspend();
    struct span *parent = span_current();
    struct span *own_import = NULL;
    PyObject *name = call_argument(call, 0, TEXT("name"));
    if (reification.is_plain || !import_around(parent))
        parent = own_import = open_direct_import(name, parent, reification.is_plain);
    PyObject *result = find_and_load_inside(call, parent);
    if (own_import)
        import_close(own_import, result);
    reification_resume(reification, name);
    return result;
}

HOOK(builtin_import, on_dunder_import, "builtins", "__import__");
HOOK(importlib_import, on_dunder_import, BOOTSTRAP, "__import__");
HOOK(import_module, on_import_module, "importlib", "import_module");
HOOK(reload, on_reload, "importlib", "reload");
HOOK(find_and_load, on_find_and_load, BOOTSTRAP, "_find_and_load");
