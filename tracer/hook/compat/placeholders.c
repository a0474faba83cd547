/* The placeholders of lazy imports, which came with 3.15. */
#include "hook/compat/internals.h"

#if PYTHON(15)
static void (*on_hashed)(PyObject *placeholder);
/* Where a thread state keeps the set of placeholders that it is reifying. That depends on whether
 * the interpreter was built with a JIT, which its headers do not tell. */
static ptrdiff_t reifying_index;

static bool set_holds(PyObject *set, const void *object)
{
    for (Py_ssize_t i = 0; set && i <= ((PySetObject *)set)->mask; i++)
        if (((PySetObject *)set)->table[i].key == object)
            return true;
    return false;
}

bool placeholder_is_reifying(const void *placeholder)
{
    return set_holds(((PyObject **)thread_state())[reifying_index], placeholder);
}

static int look_for_set(PyObject *object, void *placeholder)
{
    enum {
        MOST_SLOTS = sizeof(_PyThreadStateImpl) / sizeof(PyObject *) + 16
    };
    if (!PySet_CheckExact(object) || !set_holds(object, placeholder))
        return 1;
    for (ptrdiff_t i = 0; !reifying_index && i < MOST_SLOTS; i++)
        if (((PyObject **)thread_state())[i] == object)
            reifying_index = i;
    return 0;
}

static PyObject *import_nothing(PyObject *builtins, PyObject *Py_UNUSED(arguments))
{
    PyUnstable_GC_VisitObjects(look_for_set, PyDict_GetItemString(builtins, "placeholder"));
    Py_RETURN_NONE;
}

/* Reifies a placeholder of our own, whose __import__ looks for the set that then holds it. */
static void find_reifying_set(void)
{
    static PyMethodDef definition = {"importtrace", import_nothing, METH_VARARGS, NULL};
    OWNED builtins = PyDict_New();
    OWNED import = builtins ? PyCFunction_New(&definition, builtins) : NULL;
    OWNED placeholder = import ? _PyLazyImport_New(NULL, builtins, NAME("<none>"), NULL) : NULL;
    if (placeholder && PyDict_SetItemString(builtins, "__import__", import) == 0 &&
        PyDict_SetItemString(builtins, "placeholder", placeholder) == 0)
        Py_XDECREF(PyObject_CallMethod(placeholder, "resolve", NULL));
    PyErr_Clear();
    if (builtins)
        PyDict_Clear(builtins);
}

static Py_hash_t hash_placeholder(PyObject *placeholder)
{
    on_hashed(placeholder);
    return PyObject_GenericHash(placeholder);
}

bool placeholders_watch(void (*callback)(PyObject *placeholder))
{
    if (!reifying_index)
        find_reifying_set();
    on_hashed = callback;
    if (reifying_index)
        PyLazyImport_Type.tp_hash = hash_placeholder;
    return reifying_index;
}

struct placeholder_parts {
    PyObject *source, *name;
    bool has_fromlist;
};

static int sort_part(PyObject *part, void *context)
{
    struct placeholder_parts *parts = context;
    if (PyLazyImport_CheckExact(part))
        parts->source = part;
    else if (PyUnicode_Check(part) && !parts->name)
        parts->name = part;
    else if (PyUnicode_Check(part) || (PyTuple_Check(part) && PyTuple_GET_SIZE(part)))
        parts->has_fromlist = true;
    return 0;
}

/* Its fields are private, but the collector is shown them. One for an attribute refers to the one
 * for its module. */
PyObject *placeholder_module(PyObject *placeholder, bool *is_plain)
{
    for (*is_plain = true;; *is_plain = false) {
        struct placeholder_parts parts = {0};
        Py_TYPE(placeholder)->tp_traverse(placeholder, sort_part, &parts);
        if (!parts.source) {
            *is_plain &= !parts.has_fromlist;
            return parts.name;
        }
        placeholder = parts.source;
    }
}

const void *placeholder_source(PyObject *placeholder)
{
    for (;;) {
        struct placeholder_parts parts = {0};
        Py_TYPE(placeholder)->tp_traverse(placeholder, sort_part, &parts);
        if (!parts.source)
            return placeholder;
        placeholder = parts.source;
    }
}
#else
const void *placeholder_source(PyObject *placeholder)
{
    return placeholder;
}

bool placeholders_watch(void (*callback)(PyObject *placeholder))
{
    (void)callback;
    return true;
}

bool placeholder_is_reifying(const void *Py_UNUSED(placeholder))
{
    return false;
}

PyObject *placeholder_module(PyObject *Py_UNUSED(placeholder), bool *is_plain)
{
    *is_plain = false;
    return NULL;
}
#endif
