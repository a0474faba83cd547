#include "hook2/imports.h"

#include "hook/ending.h"
#include "hook/spans/import_span.h"
#include "hook2/compat/dicts.h"
#include "hook2/hooks.h"
#include "hook2/module_span.h"
#include "hook2/resolve.h"
#include "hook2/steps.h"

static struct import import_of_call(const struct call *call)
{
    PyObject *given = call_argument(call, 4, TEXT("level"));
    long level = given && PyInt_Check(given) ? PyInt_AS_LONG(given) : -1;
    return (struct import){.request = {.name = call_argument(call, 0, TEXT("name")),
                                       .level = level < 0 ? -1 : (int)Py_MIN(level, INT_MAX),
                                       .context = call_argument(call, 1, TEXT("globals"))},
                           .fromlist = call_argument(call, 3, TEXT("fromlist")),
                           .site = frame_current(),
                           .via = VIA_STATEMENT};
}

/* PyImport_Import always passes this list, so as to get the last module of a dotted name. */
static bool is_from_c(const struct import *import)
{
    return !import->request.level && import->fromlist && PyList_CheckExact(import->fromlist) &&
           Py_SIZE(import->fromlist) == 1 &&
           peek_equals(PyList_GET_ITEM(import->fromlist, 0), TEXT("__doc__"));
}

static bool is_import_module(struct frame *frame)
{
    OWNED module = frame_is_named(frame, TEXT("import_module"))
                       ? dict_item(frame_globals(frame), NAME("__name__"))
                       : NULL;
    return peek_equals(module, TEXT("importlib"));
}

static void find_via(struct import *import, const struct span *parent)
{
    if (is_from_c(import)) {
        import->via = VIA_C;
        import->fromlist = NULL;
    } else if (!import->site || (parent && parent->anchor == import->site)) {
        import->via = VIA_C;
    } else if (is_import_module(import->site)) {
        import->via = VIA_IMPORT_MODULE;
        import->site = frame_caller(import->site);
    } else if (!frame_runs_import_statement(import->site)) {
        import->via = VIA_DUNDER_IMPORT;
    }
}

/* Open while a replacement of __import__ serves a statement. It holds the name that was asked for.
 */
static const struct span_kind replacement_scope = {.is_scope = true};
#define ASKED_FOR(scope) ((scope)->held[0])
#define RELATIVE(scope) (*SPAN_DETAIL(const char *, scope))

static PyObject *call_in_steps(const struct call *call, struct span *parent,
                               const struct request *request, const char **relative)
{
    struct span *scope = steps_open(parent, request, frame_current());
    PyObject *result = call_through(call);
    *relative = steps_close(scope, result);
    return result;
}

static PyObject *on_import(const struct call *call)
{
    struct import import = import_of_call(call);
    struct frame *frame = import.site;
    struct span *parent = span_current();
    /* The replacement passes the statement on, which has its span already. */
    if (span_is(parent, &replacement_scope) &&
        peek_same_text(ASKED_FOR(parent), import.request.name))
        return call_in_steps(call, parent, &import.request, &RELATIVE(parent));
    if (parent && parent->anchor == frame) {
        module_on_nested_import(parent);
        parent = span_current();
    }
    find_via(&import, parent);
    struct span *span = import_open(&import, parent, frame);
    const char *relative;
    PyObject *result = call_in_steps(call, span, &import.request, &relative);
    import_set_relative(span, relative);
    import_close(span, result);
    module_resume(parent);
    return result;
}

HOOK(dunder_import, on_import, "__builtin__", "__import__");

static PyObject *on_reload(const struct call *call)
{
    OWNED name = dict_item(peek_namespace(call->args[0]), NAME("__name__"));
    OWNED loaded = dict_item(main_interpreter->modules, name);
    if (loaded != call->args[0] || !PyString_Check(name))
        return call_through(call);
    struct span *parent = span_current();
    struct import import = {.request.name = name, .site = frame_current(), .via = VIA_RELOAD};
    struct span *span = import_open(&import, parent, import.site);
    struct span *module = module_open_for_reload(span, name);
    PyObject *result = call_through(call);
    module_close(module, !result);
    import_close(span, result);
    module_resume(parent);
    return result;
}

HOOK(builtin_reload, on_reload, "__builtin__", "reload");
HOOK(imp_reload, on_reload, "imp", "reload");

static PyObject *on_load(const struct call *call)
{
    OWNED name = string_as_bytes(call_argument(call, 0, TEXT("name")));
    if (!name)
        return call_through(call);
    struct span *span = module_open_for_load(span_current(), name);
    PyObject *result = call_through(call);
    module_close(span, !result);
    return result;
}

HOOK(load_module, on_load, "imp", "load_module");
HOOK(load_source, on_load, "imp", "load_source");
HOOK(load_compiled, on_load, "imp", "load_compiled");
HOOK(load_dynamic, on_load, "imp", "load_dynamic");
HOOK(load_package, on_load, "imp", "load_package");

/* It gives None for a name that is not built in. */
static PyObject *on_builtin(const struct call *call)
{
    PyObject *name = call_argument(call, 0, TEXT("name"));
    for (const struct _inittab *builtin = PyImport_Inittab; builtin->name; builtin++)
        if (peek_equals(name, text_from_string(builtin->name)))
            return on_load(call);
    return call_through(call);
}

HOOK(init_builtin, on_builtin, "imp", "init_builtin");

static lookup_function on_modules_lookup, on_builtins_lookup;
static struct dict_watch modules_watch = {.hook = on_modules_lookup};
static struct dict_watch builtins_watch = {.hook = on_builtins_lookup};

static void see_lookup(PyObject *key, PyObject *value)
{
    /* Finalization looks here before it clears anything, and after the exit functions have run. */
    static bool has_ended;
    if (!has_ended && !Py_IsInitialized()) {
        has_ended = true;
        ending_record();
    }
    if (!is_something(value) && (PyString_CheckExact(key) || Py_IS_TYPE(key, &PyUnicode_Type)))
        dict_cursor_suspect(key);
    struct span *top = PyString_CheckExact(key) ? span_current() : NULL;
    if (top && top->anchor == frame_current())
        steps_on_lookup(top, key, value);
}

static PyDictEntry *on_modules_lookup(PyDictObject *modules, PyObject *key, long hash)
{
    PyDictEntry *entry = dict_look_up(&modules_watch, modules, key, hash);
    if (dicts_are_peeked || !entry || !recorder_is_on())
        return entry;
    see_lookup(key, entry->me_value);
    /* Releasing what a span held may have run a finalizer, which may have changed the dict. */
    return dict_look_up(&modules_watch, modules, key, hash);
}

/* A statement looks __import__ up and calls it. If the program has replaced that, as ihooks does,
 * the statement is given this function instead, which has no frame and calls the replacement. */
static PyObject *serve_statement(PyObject *Py_UNUSED(self), PyObject *arguments)
{
    OWNED replacement = dict_item(PyThreadState_GET()->frame->f_builtins, NAME("__import__"));
    if (!replacement || !Py_TYPE(replacement)->tp_call)
        return PyObject_Call(replacement ?: Py_None, arguments, NULL);
    struct import import = import_of_call(&(struct call){
        .args = ((PyTupleObject *)arguments)->ob_item, .nargsf = (size_t)Py_SIZE(arguments)});
    struct span *span = import_open(&import, span_current(), import.site);
    struct span *scope = span_open(span, &replacement_scope, NO_TEXT);
    ASKED_FOR(scope) = Py_XNewRef(import.request.name);
    RELATIVE(scope) = NULL;
    PyObject *result = Py_TYPE(replacement)->tp_call(replacement, arguments, NULL);
    const char *relative = RELATIVE(scope);
    span_close(scope);
    if (!relative && import.request.level < 0) {
        SET_EXCEPTION_ASIDE(pending);
        OWNED base = request_base(&import.request);
        if (base)
            relative = request_head_is_in(&import.request, base) ? RELATIVE_FOUND : RELATIVE_MISSED;
    }
    import_set_relative(span, relative);
    return import_close(span, result);
}

static PyDictEntry stand_in;

__attribute__((noinline)) static PyDictEntry *look_up_import(PyDictObject *builtins, PyObject *key,
                                                             long hash)
{
    PyDictEntry *entry = dict_look_up(&builtins_watch, builtins, key, hash);
    if (!entry || !entry->me_value || hooks_is_set(&dunder_import, entry->me_value) ||
        dicts_are_peeked || !recorder_is_on() || !peek_equals(key, TEXT("__import__")) ||
        !frame_runs_import_statement(frame_current()))
        return entry;
    /* Once the statement has a span, any lookup is by C code, and may be meant to set the item. */
    struct span *top = span_current();
    return top && top->anchor == frame_current() ? entry : &stand_in;
}

static PyDictEntry *on_builtins_lookup(PyDictObject *builtins, PyObject *key, long hash)
{
    return hash == stand_in.me_hash ? look_up_import(builtins, key, hash)
                                    : dict_look_up(&builtins_watch, builtins, key, hash);
}

bool imports_watch(void)
{
    static PyMethodDef definition = {"__import__", serve_statement, METH_VARARGS, NULL};
    PyObject *key = NAME("__import__");
    stand_in = (PyDictEntry){(Py_ssize_t)peek_hash(key), key, PyCFunction_New(&definition, NULL)};
    if (!key || !stand_in.me_value)
        return false;
    dict_watch(&modules_watch, main_interpreter->modules);
    dict_watch(&builtins_watch, main_interpreter->builtins);
    return true;
}
