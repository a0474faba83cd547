#include "hook/hooks.h"

#include "hook/collections.h"
#include "hook/peek.h"
#include "hook/spans.h"

static struct hook *const *const hook_lists[] = {
    import_hooks, lazy_hooks, finder_hooks, path_hook_hooks, loader_hooks,
    step_hooks,   lock_hooks, effect_hooks, lifetime_hooks,
};

PyObject *call_through(const struct call *call)
{
    vectorcallfunc original = call->hook->original;
    if (call->hook->stock_definition)
        return original(call->callable, call->args, call->nargsf, call->kwnames);
    return function_call(original, call->callable, call->args, call->nargsf, call->kwnames);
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

/* Import statements skip __import__ while it is the object that the interpreter remembers. Giving
 * the interpreter a twin to remember makes them call it, and leaves builtins as it was. The
 * interpreter's dict keeps the real one, and where it belongs. */
static bool divert_shortcut(struct hook *hook)
{
    PyObject *state = PyInterpreterState_GetDict(PyInterpreterState_Get());
    if (!state || PyDict_GetItemString(state, hook->path))
        return state != NULL;
    PyObject **slot = interpreter_shortcut_slot(hook->path);
    if (!slot || !PyCFunction_CheckExact(*slot))
        return false;
    PyCFunctionObject *real = (PyCFunctionObject *)*slot;
    OWNED twin = PyCFunction_NewEx(real->m_ml, real->m_self, real->m_module);
    /* The twin stays alive too: an import in progress may have borrowed it. */
    OWNED saved = twin ? Py_BuildValue("NOO", PyLong_FromVoidPtr(slot), real, twin) : NULL;
    bool done = saved && PyDict_SetItemString(state, hook->path, saved) == 0;
    PyErr_Clear();
    return done;
}

static void set_shortcut(struct hook *hook, bool hooked)
{
    PyObject *saved =
        PyDict_GetItemString(PyInterpreterState_GetDict(PyInterpreterState_Get()), hook->path);
    if (!saved)
        return;
    PyObject **slot = PyLong_AsVoidPtr(PyTuple_GET_ITEM(saved, 0));
    PyObject *real = PyTuple_GET_ITEM(saved, 1);
    (hooked ? divert : restore)(hook, real);
    Py_SETREF(*slot, Py_NewRef(hooked ? PyTuple_GET_ITEM(saved, 2) : real));
}

static bool is_shortcut(const struct hook *hook)
{
    return strcmp(hook->module, "builtins") == 0 && strstr(hook->path, "import__");
}

/* Visits the hooks of one new module, or of every loaded module if `only` is NULL. */
static void for_each_function(void (*act)(struct hook *, PyObject *), PyObject *only,
                              PyObject *its_namespace)
{
    for (size_t list = 0; list < Py_ARRAY_LENGTH(hook_lists); list++) {
        for (struct hook *const *hook = hook_lists[list]; *hook; hook++) {
            if (is_shortcut(*hook) ||
                (only && !peek_equals(only, text_from_string((*hook)->module))))
                continue;
            OWNED module = only ? NULL : peek_module((*hook)->module);
            OWNED function = find_function(*hook, only ? its_namespace : peek_namespace(module));
            if (function)
                act(*hook, function);
        }
    }
}

const char *hooks_install(void)
{
    if (!divert_shortcut(import_hooks[0]))
        return "this interpreter's __import__ cannot be found";
    divert_shortcut(lazy_hooks[0]);
    set_shortcut(import_hooks[0], true);
    set_shortcut(lazy_hooks[0], true);
    for_each_function(divert, NULL, NULL);
    collections_install();
    return NULL;
}

void hooks_remove(void)
{
    set_shortcut(import_hooks[0], false);
    set_shortcut(lazy_hooks[0], false);
    for_each_function(restore, NULL, NULL);
}

void hooks_install_in_new_module(PyObject *name, PyObject *namespace)
{
    if (recorder_is_on() &&
        (peek_equals(name, TEXT("importlib")) || peek_equals(name, TEXT("zipimport"))))
        for_each_function(divert, name, namespace);
}
