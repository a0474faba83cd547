#include "hook/compat/shortcut.h"

#include "hook/peek.h"

struct shortcut {
    PyObject **slot;
    PyObject *real, *twin; /* both stay alive: an import in progress may have borrowed either */
    bool disabled;
    int allowing_threads;
    atomic_flag busy;
};

static _Thread_local PyInterpreterState *allowed_in;

static void free_shortcut(PyObject *capsule)
{
    struct shortcut *shortcut = PyCapsule_GetPointer(capsule, NULL);
    Py_XDECREF(shortcut->real);
    Py_XDECREF(shortcut->twin);
    free(shortcut);
}

PyObject *shortcut_function(const char *name)
{
    struct shortcut *shortcut = interpreter_data(name);
    if (shortcut)
        return shortcut->real;
    PyObject **slot = interpreter_shortcut_slot(name);
    PyCFunctionObject *real = slot ? (PyCFunctionObject *)*slot : NULL;
    OWNED twin = real ? PyCFunction_NewEx(real->m_ml, real->m_self, real->m_module) : NULL;
    shortcut = twin ? interpreter_add_data(name, sizeof *shortcut, free_shortcut) : NULL;
    PyErr_Clear();
    if (!shortcut)
        return NULL;
    *shortcut = (struct shortcut){.slot = slot, .real = Py_NewRef(real), .twin = Py_NewRef(twin)};
    return shortcut->real;
}

static void update(struct shortcut *shortcut, int more_threads)
{
    spin_lock(&shortcut->busy);
    shortcut->allowing_threads += more_threads;
    bool twin = shortcut->disabled && !shortcut->allowing_threads;
    /* Finalization empties the slot. */
    if (*shortcut->slot)
        Py_SETREF(*shortcut->slot, Py_NewRef(twin ? shortcut->twin : shortcut->real));
    atomic_flag_clear(&shortcut->busy);
}

void shortcut_disable(const char *name, bool disabled)
{
    struct shortcut *shortcut = interpreter_data(name);
    if (shortcut) {
        shortcut->disabled = disabled;
        update(shortcut, 0);
    }
}

void shortcut_allow(bool allowed)
{
    struct shortcut *shortcut =
        allowed != (allowed_in == PyInterpreterState_Get()) ? interpreter_data("__import__") : NULL;
    if (shortcut) {
        allowed_in = allowed ? PyInterpreterState_Get() : NULL;
        update(shortcut, allowed ? 1 : -1);
    }
}
