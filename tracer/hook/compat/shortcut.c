#include "hook/compat/shortcut.h"

#include <stdatomic.h>

#include "hook/peek.h"

struct shortcut {
    PyObject **slot;
    PyObject *real, *twin; /* both stay alive: an import in progress may have borrowed either */
    bool disabled;
    int allowing_threads;
    atomic_flag busy;
};

static _Thread_local PyInterpreterState *allowed_in;

static PyObject *interpreter_dict(void)
{
    return PyInterpreterState_GetDict(PyInterpreterState_Get());
}

static struct shortcut *shortcut_named(const char *name)
{
    PyObject *capsule = interpreter_dict() ? PyDict_GetItemString(interpreter_dict(), name) : NULL;
    return capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
}

static void free_shortcut(PyObject *capsule)
{
    struct shortcut *shortcut = PyCapsule_GetPointer(capsule, NULL);
    Py_XDECREF(shortcut->real);
    Py_XDECREF(shortcut->twin);
    free(shortcut);
}

PyObject *shortcut_function(const char *name)
{
    struct shortcut *shortcut = shortcut_named(name);
    if (shortcut)
        return shortcut->real;
    PyObject **slot = interpreter_dict() ? interpreter_shortcut_slot(name) : NULL;
    shortcut = slot ? calloc(1, sizeof *shortcut) : NULL;
    OWNED capsule = shortcut ? PyCapsule_New(shortcut, NULL, free_shortcut) : NULL;
    if (capsule) {
        PyCFunctionObject *real = (PyCFunctionObject *)*slot;
        shortcut->slot = slot;
        shortcut->real = Py_NewRef(real);
        shortcut->twin = PyCFunction_NewEx(real->m_ml, real->m_self, real->m_module);
        if (shortcut->twin && PyDict_SetItemString(interpreter_dict(), name, capsule) == 0)
            return shortcut->real;
    } else {
        free(shortcut);
    }
    PyErr_Clear();
    return NULL;
}

static void update(struct shortcut *shortcut, int more_threads)
{
    /* Only without a GIL can this wait, and the holder never blocks. */
    while (atomic_flag_test_and_set(&shortcut->busy))
        sched_yield();
    shortcut->allowing_threads += more_threads;
    bool twin = shortcut->disabled && !shortcut->allowing_threads;
    /* Finalization empties the slot. */
    if (*shortcut->slot)
        Py_SETREF(*shortcut->slot, Py_NewRef(twin ? shortcut->twin : shortcut->real));
    atomic_flag_clear(&shortcut->busy);
}

void shortcut_disable(const char *name, bool disabled)
{
    struct shortcut *shortcut = shortcut_named(name);
    if (shortcut) {
        shortcut->disabled = disabled;
        update(shortcut, 0);
    }
}

bool shortcut_is_allowed(void)
{
    return allowed_in && allowed_in == PyInterpreterState_Get();
}

void shortcut_allow(bool allowed)
{
    struct shortcut *shortcut =
        allowed != shortcut_is_allowed() ? shortcut_named("__import__") : NULL;
    if (shortcut) {
        allowed_in = allowed ? PyInterpreterState_Get() : NULL;
        update(shortcut, allowed ? 1 : -1);
    }
}
