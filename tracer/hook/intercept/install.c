#include "hook/intercept/install.h"

#include "hook/compat/fast_path.h"
#include "hook/intercept/gc.h"
#include "hook/intercept/reification.h"
#include "hook/intercept/unpickling.h"
#include "hook/metadata.h"
#include "hook/peek.h"
#include "hook/warnings.h"

static atomic_bool without_finders;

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
static void patch_builtin(struct hook *hook, PyCFunctionObject *builtin)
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
static void patch(struct hook *hook, PyObject *function)
{
    const char *name = hook->path + strlen(hook->path);
    while (name > hook->path && !strchr(".]", name[-1]))
        name--;
    name = hook->own_name ?: name;
    if (PyCFunction_CheckExact(function)) {
        PyCFunctionObject *builtin = (PyCFunctionObject *)function;
        if (strcmp(builtin->m_ml->ml_name, name) == 0)
            patch_builtin(hook, builtin);
    } else if (PyFunction_Check(function) && !hook->stock_definition) {
        PyFunctionObject *python = (PyFunctionObject *)function;
        if (!peek_equals(((PyCodeObject *)python->func_code)->co_name, text_from_string(name)))
            return;
        if (!hook->original)
            hook->original = python->vectorcall;
        if (python->vectorcall == hook->original)
            function_patch(function, hook->entry);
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

static bool is_fast_path(const struct hook *hook)
{
    return strcmp(hook->module, "builtins") == 0 && strstr(hook->path, "import__");
}

static void install(struct hook *hook, PyObject *function)
{
    if (hook->for_lines && !(recorder_is_started() && recorder_settings()->lines))
        return;
    if (hook->for_finders && without_finders) {
        hook->failed = false;
        return;
    }
    if (function)
        patch(hook, function);
    bool hooked = function && PyVectorcall_Function(function) == hook->entry;
    hook->failed = !hooked && !hook->optional && interpreter_has_function(hook->path);
    /* Calls of the function are still seen, and so are the modules that statements load. */
    if (is_fast_path(hook) && strcmp(hook->path, "__import__") == 0 && !reification_watch())
        hook->failed = true;
    if (is_fast_path(hook))
        fast_path_disable(hook->path, !hook->failed);
}

static void uninstall(struct hook *hook, PyObject *function)
{
    if (is_fast_path(hook))
        fast_path_disable(hook->path, false);
    if (function)
        restore(hook, function);
}

/* Visits the hooks of one new module, or of every loaded module if `only` is NULL. */
static void for_each_function(void (*act)(struct hook *, PyObject *), PyObject *only,
                              PyObject *its_namespace)
{
    for (struct hook *hook = all_hooks; hook; hook = hook->next) {
        if (only && !peek_equals(only, text_from_string(hook->module)))
            continue;
        OWNED module = only ? NULL : peek_module(hook->module);
        PyObject *namespace = only ? its_namespace : peek_namespace(module);
        OWNED function = is_fast_path(hook) ? Py_XNewRef(fast_path_function(hook->path))
                                            : find_function(hook, namespace);
        if (function || only || (namespace && !peek_is_initializing(namespace)))
            act(hook, function);
        else
            hook->failed = false;
    }
}

void hooks_install(const struct settings *settings)
{
    without_finders = settings->modules_only;
    for_each_function(install, NULL, NULL);
    gc_spans_install();
    OWNED pickle = peek_module("_pickle");
    unpickling_install(peek_namespace(pickle));
}

void hooks_remove(void)
{
    for_each_function(uninstall, NULL, NULL);
}

void hooks_note_blind_spot(const char *message)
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
    for (struct hook *hook = all_hooks; hook; hook = hook->next) {
        size_t used = strlen(names);
        if (hook->failed && hook->reported_in != recorder_generation()) {
            hook->reported_in = recorder_generation();
            snprintf(names + used, sizeof names - used, "%s%s.%s", used ? ", " : "", hook->module,
                     hook->path);
        }
    }
    if (!*names)
        return;
    warnings_show(false, "cannot hook %s, so the trace will lack some events", names);
    snprintf(message, sizeof message,
             "Some events are missing, since these were replaced or could not be hooked: %s.",
             names);
    hooks_note_blind_spot(message);
}

void hooks_install_in_new_module(PyObject *name, PyObject *namespace)
{
    if (peek_equals(name, TEXT("_pickle")))
        unpickling_install(namespace);
    if (recorder_is_on() &&
        (peek_equals(name, TEXT("pickle")) || peek_equals(name, TEXT("threading")) ||
         peek_equals(name, TEXT("importlib")) || peek_equals(name, TEXT("zipimport")) ||
         peek_equals(name, TEXT("_posixsubprocess")) || peek_equals(name, TEXT("warnings")))) {
        for_each_function(install, name, namespace);
        hooks_report_failures();
    }
}

PyObject *call_unhooked(const struct call *call)
{
    hooks_note_blind_spot(
        "Imports nested too deeply for their thread's stack are missing, as are those "
        "that other threads made meanwhile. Their time counts as the importer's.");
    hooks_remove();
    PyObject *result = call_through(call);
    SET_EXCEPTION_ASIDE(pending);
    if (recorder_is_on())
        hooks_install(recorder_settings());
    return result;
}
