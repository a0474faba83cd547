#include "hook/hooks.h"

#include "hook/collections.h"
#include "hook/compat/shortcut.h"
#include "hook/metadata.h"
#include "hook/notices.h"
#include "hook/peek.h"
#include "hook/reification.h"
#include "hook/spans.h"
#include "hook/stack.h"

static struct hook *const *const hook_lists[] = {
    import_hooks, lazy_hooks, finder_hooks, path_hook_hooks, loader_hooks,
    step_hooks,   lock_hooks, effect_hooks, lifetime_hooks,
};

PyObject *call_through(const struct call *call)
{
    stack_hook_calls++;
    PyObject *result = (call->hook->stock_definition ? builtin_call : function_call)(
        call->hook->original, call->callable, call->args, call->nargsf, call->kwnames);
    stack_hook_calls--;
    return result;
}

PyObject *call_and_close(const struct call *call, struct span *span)
{
    PyObject *result = call_through(call);
    span_close(span);
    return result;
}

static PyObject *keyword_argument(const struct call *call, struct text keyword)
{
    Py_ssize_t positional = PyVectorcall_NARGS(call->nargsf);
    for (Py_ssize_t i = 0; i < peek_length(call->kwnames); i++)
        if (peek_equals(PyTuple_GET_ITEM(call->kwnames, i), keyword))
            return call->args[positional + i];
    return NULL;
}

INLINED PyObject *call_argument(const struct call *call, Py_ssize_t position, struct text keyword)
{
    return position < PyVectorcall_NARGS(call->nargsf) ? call->args[position]
                                                       : keyword_argument(call, keyword);
}

static PyObject *function_in_list(PyObject *list, const char *name)
{
    for (Py_ssize_t i = 0; i < peek_length(list); i++) {
        OWNED item = peek_item(list, i);
        if (item && is_python_function(item) &&
            peek_equals(((PyFunctionObject *)item)->func_name, text_from_string(name)))
            return Py_NewRef(item);
    }
    return NULL;
}

static PyObject *function_in_class(PyObject *class, const char *name)
{
    if (!class || !PyType_Check(class) || !((PyTypeObject *)class)->tp_dict)
        return NULL;
    PyObject *member = PyDict_GetItemString(((PyTypeObject *)class)->tp_dict, name);
    if (member &&
        (Py_IS_TYPE(member, &PyClassMethod_Type) || Py_IS_TYPE(member, &PyStaticMethod_Type)))
        return PyObject_GetAttrString(member, "__func__");
    return Py_XNewRef(member);
}

static PyObject *find_function(const struct hook *hook, PyObject *namespace)
{
    size_t length = strcspn(hook->path, ".[");
    const char *rest = hook->path + length;
    OWNED key = PyUnicode_FromStringAndSize(hook->path, (Py_ssize_t)length);
    OWNED outer = dict_item(namespace, key);
    PyObject *function = *rest == '.'   ? function_in_class(outer, rest + strlen("."))
                         : *rest == '[' ? function_in_list(outer, rest + strlen("[]"))
                                        : Py_XNewRef(outer);
    PyErr_Clear();
    return function;
}

/* A specialised call site goes straight to the C function if its flags are exactly the expected
 * ones. METH_COEXIST means nothing here, and sends those sites back through the vectorcall. */
static void divert_builtin(struct hook *hook, PyCFunctionObject *builtin)
{
    if (!hook->original) {
        hook->stock_definition = builtin->m_ml;
        hook->definition = *builtin->m_ml;
        hook->definition.ml_flags |= METH_COEXIST;
        hook->original = builtin_entry(builtin);
    }
    if (builtin->m_ml == hook->stock_definition) {
        builtin->m_ml = &hook->definition;
        builtin->vectorcall = hook->entry;
    }
}

/* C code and the bootstrap never wrap these, so anything of another kind or name is the program's
 * own replacement, and is left alone. */
static void divert(struct hook *hook, PyObject *function)
{
    const char *name = hook->path + strlen(hook->path);
    while (name > hook->path && !strchr(".]", name[-1]))
        name--;
    if (PyCFunction_CheckExact(function)) {
        PyCFunctionObject *builtin = (PyCFunctionObject *)function;
        if (strcmp(builtin->m_ml->ml_name, name) == 0)
            divert_builtin(hook, builtin);
    } else if (PyFunction_Check(function) && !hook->stock_definition) {
        PyFunctionObject *python = (PyFunctionObject *)function;
        if (!peek_equals(((PyCodeObject *)python->func_code)->co_name, text_from_string(name)))
            return;
        if (!hook->original)
            hook->original = python->vectorcall;
        if (python->vectorcall == hook->original)
            function_divert(function, hook->entry);
    }
}

static void restore(struct hook *hook, PyObject *function)
{
    if (PyVectorcall_Function(function) != hook->entry)
        return;
    if (hook->stock_definition) {
        bool takes_tuple = hook->stock_definition->ml_flags & METH_VARARGS;
        ((PyCFunctionObject *)function)->vectorcall = takes_tuple ? NULL : hook->original;
        ((PyCFunctionObject *)function)->m_ml = hook->stock_definition;
    } else {
        function_restore(function, hook->original);
    }
}

static bool is_shortcut(const struct hook *hook)
{
    return strcmp(hook->module, "builtins") == 0 && strstr(hook->path, "import__");
}

static void install(struct hook *hook, PyObject *function)
{
    if (function)
        divert(hook, function);
    bool hooked = function && PyVectorcall_Function(function) == hook->entry;
    hook->failed = !hooked && !hook->optional && interpreter_has_function(hook->path);
    /* Calls of the function are still seen, and so are the modules that statements load. */
    if (hook == import_hooks[0] && !reification_watch())
        hook->failed = true;
    if (is_shortcut(hook))
        shortcut_disable(hook->path, !hook->failed);
}

static void uninstall(struct hook *hook, PyObject *function)
{
    if (is_shortcut(hook))
        shortcut_disable(hook->path, false);
    if (function)
        restore(hook, function);
}

static bool has_loaded(PyObject *namespace)
{
    OWNED spec = dict_item(namespace, NAME("__spec__"));
    OWNED initializing = peek_attribute(spec, NAME("_initializing"));
    return namespace && initializing != Py_True;
}

/* Visits the hooks of one new module, or of every loaded module if `only` is NULL. */
static void for_each_function(void (*act)(struct hook *, PyObject *), PyObject *only,
                              PyObject *its_namespace)
{
    for (size_t list = 0; list < Py_ARRAY_LENGTH(hook_lists); list++) {
        for (struct hook *const *hook = hook_lists[list]; *hook; hook++) {
            if (only && !peek_equals(only, text_from_string((*hook)->module)))
                continue;
            OWNED module = only ? NULL : peek_module((*hook)->module);
            PyObject *namespace = only ? its_namespace : peek_namespace(module);
            OWNED function = is_shortcut(*hook) ? Py_XNewRef(shortcut_function((*hook)->path))
                                                : find_function(*hook, namespace);
            if (function || only || has_loaded(namespace))
                act(*hook, function);
            else
                (*hook)->failed = false;
        }
    }
}

void hooks_install(void)
{
    for_each_function(install, NULL, NULL);
    collections_install();
}

void hooks_remove(void)
{
    for_each_function(uninstall, NULL, NULL);
}

static void note_blind_spot(const char *message)
{
    struct track_clock *track;
    struct writer *writer = span_acquire_inside(span_current(), &track);
    if (writer) {
        metadata_note_blind_spot(writer, track, message);
        recorder_release();
    }
}

void hooks_report_failures(void)
{
    char names[256] = "", message[sizeof names + 128];
    for (size_t list = 0; list < Py_ARRAY_LENGTH(hook_lists); list++) {
        for (struct hook *const *hook = hook_lists[list]; *hook; hook++) {
            size_t used = strlen(names);
            if ((*hook)->failed && (*hook)->reported_in != recorder_generation()) {
                (*hook)->reported_in = recorder_generation();
                snprintf(names + used, sizeof names - used, "%s%s.%s", used ? ", " : "",
                         (*hook)->module, (*hook)->path);
            }
        }
    }
    if (!*names)
        return;
    notices_warn_and_go_on("cannot hook %s, so the trace will lack some events", names);
    snprintf(message, sizeof message,
             "Some events are missing, since these were replaced or could not be hooked: %s.",
             names);
    note_blind_spot(message);
}

void hooks_install_in_new_module(PyObject *name, PyObject *namespace)
{
    if (recorder_is_on() &&
        (peek_equals(name, TEXT("importlib")) || peek_equals(name, TEXT("zipimport")))) {
        for_each_function(install, name, namespace);
        hooks_report_failures();
    }
}

PyObject *call_unhooked(const struct call *call)
{
    note_blind_spot("Imports nested too deeply for their thread's stack are missing, as are those "
                    "that other threads made meanwhile. Their time counts as the importer's.");
    hooks_remove();
    PyObject *result = call_through(call);
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (recorder_is_on())
        hooks_install();
    PyErr_Restore(type, value, traceback);
    return result;
}
