/* The interpreter's own fields, and what each version has. */
#include "hook/compat/internals.h"

#include <internal/pycore_runtime.h>

void *interpreter_data(const char *key)
{
    PyObject *dict = PyInterpreterState_GetDict(PyInterpreterState_Get());
    PyObject *capsule = dict ? PyDict_GetItemString(dict, key) : NULL;
    return capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
}

void *interpreter_add_data(const char *key, size_t bytes, PyCapsule_Destructor destructor)
{
    PyObject *dict = PyInterpreterState_GetDict(PyInterpreterState_Get());
    void *data = dict ? calloc(1, bytes) : NULL;
    OWNED capsule = data ? PyCapsule_New(data, NULL, destructor) : NULL;
    if (!capsule)
        free(data);
    return capsule && PyDict_SetItemString(dict, key, capsule) == 0 ? data : NULL;
}

int64_t interpreters_created(void)
{
    /* If a patch release has moved the fields, the newest that is alive still has its number. */
    return _PyRuntime.interpreters.main == PyInterpreterState_Main()
               ? _PyRuntime.interpreters.next_id
               : PyInterpreterState_GetID(PyInterpreterState_Head()) + 1;
}

static PyObject **compiled_import_slot(void)
{
#if PYTHON(12)
    return &thread_state()->interp->imports.import_func;
#else
    return &thread_state()->interp->import_func;
#endif
}

static bool is_builtin_named(PyObject *function, const char *name)
{
    OWNED builtins = peek_module("builtins");
    return function && PyCFunction_CheckExact(function) &&
           PyCFunction_GET_SELF(function) == builtins &&
           strcmp(((PyCFunctionObject *)function)->m_ml->ml_name, name) == 0;
}

static PyObject *keep_import_argument(PyObject *kept, PyObject *Py_UNUSED(ignored))
{
    PyCell_Set(kept, frame_local(frame_current(), TEXT("import_")));
    Py_RETURN_NONE;
}

/* Borrowed. If the program has replaced it, importlib is still passed the interpreter's own, for
 * instance to go through a fromlist. So one that is empty takes a look as it is being read. */
static PyObject *own_import_function(void)
{
    static PyMethodDef definition = {"importtrace", keep_import_argument, METH_NOARGS, NULL};
    OWNED builtins = peek_module("builtins");
    OWNED public = dict_item(peek_namespace(builtins), NAME("__import__"));
    if (is_builtin_named(public, "__import__"))
        return public;
    OWNED package = peek_module("encodings");
    OWNED kept = package ? PyCell_New(NULL) : NULL;
    OWNED next = kept ? PyCFunction_New(&definition, kept) : NULL;
    OWNED fromlist = next ? PyCallIter_New(next, Py_None) : NULL;
    if (fromlist)
        Py_XDECREF(PyImport_ImportModuleLevel("encodings", NULL, NULL, fromlist, 0));
    PyErr_Clear();
    return kept && is_builtin_named(PyCell_GET(kept), "__import__") ? PyCell_GET(kept) : NULL;
}

static ptrdiff_t import_index;

/* A patch release may move the interpreter's fields, so the slot is found by what it holds. */
static PyObject **import_slot(void)
{
    enum {
        SLOTS_OF_DRIFT = 512
    };
    PyObject **first = (PyObject **)thread_state()->interp, **compiled = compiled_import_slot();
    PyObject *function = import_index ? NULL : own_import_function();
    if (function && *compiled == function)
        import_index = compiled - first;
    for (PyObject **slot = first; function && !import_index && slot < compiled + SLOTS_OF_DRIFT;
         slot++)
        if (*slot == function)
            import_index = slot - first;
    return import_index ? first + import_index : NULL;
}

/* __import__ lies after the collector's fields. */
static bool layout_is_as_compiled(void)
{
    return (PyObject **)thread_state()->interp + import_index == compiled_import_slot();
}

PyObject **interpreter_fast_path_slot(const char *name)
{
    PyObject **slot = import_slot();
    if (slot && strcmp(name, "__lazy_import__") == 0)
        slot = PYTHON(15) ? slot + 1 : NULL;
    return slot && is_builtin_named(*slot, name) ? slot : NULL;
}

PyObject **interpreter_gc_callbacks_slot(void)
{
    return layout_is_as_compiled() ? &thread_state()->interp->gc.callbacks : NULL;
}

bool interpreter_is_collecting(void)
{
    return thread_state()->interp->gc.collecting;
}

bool collector_pause(void)
{
#if PYTHON(10)
    return !PYTHON(12) && PyGC_Disable();
#else
    bool was_enabled = thread_state()->interp->gc.enabled;
    thread_state()->interp->gc.enabled = false;
    return was_enabled;
#endif
}

void collector_resume(bool was_enabled)
{
#if PYTHON(10)
    if (was_enabled)
        PyGC_Enable();
#else
    thread_state()->interp->gc.enabled |= was_enabled;
#endif
}

#ifdef Py_GIL_DISABLED
const bool interpreter_is_free_threaded = true;
#else
const bool interpreter_is_free_threaded = false;
#endif
const bool interpreter_audits_new_threads = PYTHON(12);
const bool interpreter_spawns_with_none = PYTHON(13);

bool interpreter_has_function(const char *name)
{
    if (strcmp(name, "__lazy_import__") == 0)
        return PYTHON(15);
    return strcmp(name, "_load_backward_compatible") != 0 || !PYTHON(15);
}

PyModuleDef_Slot module_slots[] = {
#if PYTHON(12)
    {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
#endif
#if PYTHON(13)
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, NULL},
};
