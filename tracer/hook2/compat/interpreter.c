/* The rest of hook/compat. One GIL covers everything, and there are no audit hooks to hold. */
#include "hook/compat/audit_list.h"

#include <pthread.h>

const bool interpreter_is_free_threaded = false, interpreter_spawns_with_none = false;

PyObject *identifier_string(struct identifier *identifier)
{
    if (!identifier->id.object &&
        !(identifier->id.object = PyString_InternFromString(identifier->id.string)))
        PyErr_Clear();
    return identifier->id.object;
}

/* Python 2.7 never reports collections, so no trace is marked as lacking them. */
PyObject **interpreter_gc_callbacks_slot(void)
{
    static PyObject *none;
    return &none;
}

/* Imports that a finalizer makes while the trace is locked are not recorded. */
bool collector_pause(void)
{
    return false;
}

void collector_resume(bool Py_UNUSED(was_enabled))
{
}

bool one_gil_covers_all(void)
{
    return true;
}

void audit_list_hold(void)
{
}

void audit_list_release(void)
{
}

/* The GIL is not enough: the trace is also ended by exit handlers, which run without it. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void trace_mutex_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void trace_mutex_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

void trace_mutex_reset(void)
{
    pthread_mutex_init(&mutex, NULL);
}
