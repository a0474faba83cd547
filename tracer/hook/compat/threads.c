/* What must be safe without a GIL. */
#include "hook/compat/internals.h"

#include <pthread.h>

PyObject *identifier_string(struct identifier *identifier)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* 3.15 offers nothing in its place */
    return _PyUnicode_FromId(&identifier->id);
#pragma GCC diagnostic pop
}

PyObject *dict_item(PyObject *dict, PyObject *key)
{
    PyObject *value = NULL;
    if (!dict || !key || !PyDict_Check(dict))
        return NULL;
#if PYTHON(13)
    if (PyDict_GetItemRef(dict, key, &value) < 0)
        PyErr_Clear();
#else
    value = Py_XNewRef(PyDict_GetItemWithError(dict, key));
    if (!value)
        PyErr_Clear();
#endif
    return value;
}

PyObject *list_item(PyObject *list, Py_ssize_t index)
{
    if (index >= PyList_GET_SIZE(list))
        return NULL;
#if PYTHON(13)
    PyObject *item = PyList_GetItemRef(list, index);
    if (!item)
        PyErr_Clear();
    return item;
#else
    return Py_NewRef(PyList_GET_ITEM(list, index));
#endif
}

#if PYTHON(13)
static PyMutex trace_mutex;
#define lock_mutex PyMutex_Lock
#define unlock_mutex PyMutex_Unlock
#else
static pthread_mutex_t trace_mutex = PTHREAD_MUTEX_INITIALIZER;
#define lock_mutex pthread_mutex_lock
#define unlock_mutex pthread_mutex_unlock
#endif

void trace_mutex_lock(void)
{
    lock_mutex(&trace_mutex);
}

void trace_mutex_unlock(void)
{
    unlock_mutex(&trace_mutex);
}

void trace_mutex_reset(void)
{
    memset(&trace_mutex, 0, sizeof trace_mutex);
}

INLINED bool one_gil_covers_all(void)
{
#ifdef Py_GIL_DISABLED
    return false;
#elif PYTHON(12)
    return interpreters_created() == 1;
#else
    return true;
#endif
}

bool thread_is_alone(void)
{
    const PyThreadState *state = thread_state();
    return !state->prev && !state->next;
}

INLINED Py_hash_t string_hash(PyObject *string)
{
#ifndef Py_GIL_DISABLED
    if (((PyASCIIObject *)string)->hash != -1)
        return ((PyASCIIObject *)string)->hash;
#endif
    return PyUnicode_Type.tp_hash(string);
}

void spin_lock(atomic_flag *lock)
{
    while (atomic_flag_test_and_set(lock))
        sched_yield();
}
