#include "hook/compat/fast_path.h"

#include "hook/peek.h"

struct fast_path {
    PyObject **slot;
    PyObject *real, *copy; /* both stay alive: an import in progress may have borrowed either */
    bool disabled;
    int allowing_threads;
    atomic_flag busy;
};

static _Thread_local PyInterpreterState *allowed_in;

static void free_fast_path(PyObject *capsule)
{
    struct fast_path *fast_path = PyCapsule_GetPointer(capsule, NULL);
    Py_XDECREF(fast_path->real);
    Py_XDECREF(fast_path->copy);
    free(fast_path);
}

PyObject *fast_path_function(const char *name)
{
    struct fast_path *fast_path = interpreter_data(name);
    if (fast_path)
        return fast_path->real;
    PyObject **slot = interpreter_fast_path_slot(name);
    PyCFunctionObject *real = slot ? (PyCFunctionObject *)*slot : NULL;
    OWNED copy = real ? PyCFunction_NewEx(real->m_ml, real->m_self, real->m_module) : NULL;
    fast_path = copy ? interpreter_add_data(name, sizeof *fast_path, free_fast_path) : NULL;
    PyErr_Clear();
    if (!fast_path)
        return NULL;
    *fast_path = (struct fast_path){.slot = slot, .real = Py_NewRef(real), .copy = Py_NewRef(copy)};
    return fast_path->real;
}

static void update(struct fast_path *fast_path, int more_threads)
{
    spin_lock(&fast_path->busy);
    fast_path->allowing_threads += more_threads;
    bool copy = fast_path->disabled && !fast_path->allowing_threads;
    /* Finalization empties the slot. */
    if (*fast_path->slot)
        Py_SETREF(*fast_path->slot, Py_NewRef(copy ? fast_path->copy : fast_path->real));
    atomic_flag_clear(&fast_path->busy);
}

void fast_path_disable(const char *name, bool disabled)
{
    struct fast_path *fast_path = interpreter_data(name);
    if (fast_path) {
        fast_path->disabled = disabled;
        update(fast_path, 0);
    }
}

void fast_path_allow(bool allowed)
{
    struct fast_path *fast_path =
        allowed != (allowed_in == PyInterpreterState_Get()) ? interpreter_data("__import__") : NULL;
    if (fast_path) {
        allowed_in = allowed ? PyInterpreterState_Get() : NULL;
        update(fast_path, allowed ? 1 : -1);
    }
}
