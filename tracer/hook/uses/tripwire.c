#include "hook/uses/tripwire.h"

#include "hook/peek.h"

#define TYPE_KEY "importtrace.tripwire"

static bool is_armed(struct tripwire *tripwire)
{
    return atomic_load_explicit(&tripwire->armed, memory_order_relaxed);
}

static PyObject *compare(PyObject *self, PyObject *other, int operation)
{
    struct tripwire *tripwire = (struct tripwire *)self;
    PyObject *result = other == tripwire->name && operation == Py_EQ
                           ? Py_NewRef(Py_True)
                           : PyUnicode_Type.tp_richcompare(self, other, operation);
    if (operation == Py_EQ && result == Py_True && is_armed(tripwire) &&
        !tripwire_on_lookup(tripwire))
        Py_SETREF(result, Py_NewRef(Py_False));
    return result;
}

/* A name from dir() is the key itself, which a dict finds with no comparison. */
static Py_hash_t hash(PyObject *self)
{
    if (is_armed((struct tripwire *)self))
        tripwire_on_lookup((struct tripwire *)self);
    return PyUnicode_Type.tp_hash(self);
}

static void deallocate(PyObject *self)
{
    struct tripwire *tripwire = (struct tripwire *)self;
    PyTypeObject *type = Py_TYPE(self);
    for (struct binding *binding = tripwire->latest, *earlier; binding; binding = earlier) {
        earlier = binding->earlier;
        free(binding);
    }
    PyObject *submodule = tripwire->submodule, *spec_of = tripwire->spec_of;
    Py_XDECREF(submodule);
    Py_XDECREF(spec_of);
    Py_XDECREF(tripwire->name);
    PyUnicode_Type.tp_dealloc(self);
    Py_DECREF(type);
}

/* Copies and pickles are plain strings, as is whatever the program makes with the type. */
static PyObject *reduce(PyObject *self, PyObject *Py_UNUSED(ignored))
{
    return Py_BuildValue("O(O)", &PyUnicode_Type, ((struct tripwire *)self)->name);
}

static PyObject *new_plain(PyTypeObject *Py_UNUSED(type), PyObject *arguments, PyObject *keywords)
{
    return PyUnicode_Type.tp_new(&PyUnicode_Type, arguments, keywords);
}

static void release_type(PyObject *capsule)
{
    PyObject **type = PyCapsule_GetPointer(capsule, NULL);
    Py_XDECREF(*type);
    free((void *)type);
}

static PyTypeObject *tripwire_type(void)
{
    static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS, NULL}, {0}};
    static PyType_Slot slots[] = {
        {Py_tp_richcompare, __extension__(void *) compare},
        {Py_tp_hash, __extension__(void *) hash},
        {Py_tp_dealloc, __extension__(void *) deallocate},
        {Py_tp_new, __extension__(void *) new_plain},
        {Py_tp_methods, methods},
        {0},
    };
    static PyType_Spec specification = {"importtrace.WatchedName", sizeof(struct tripwire), 0,
                                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
    PyObject **type = interpreter_data(TYPE_KEY);
    if (!type && (type = interpreter_add_data(TYPE_KEY, sizeof *type, release_type)))
        *type = PyType_FromSpecWithBases(&specification, (PyObject *)&PyUnicode_Type);
    return type ? (PyTypeObject *)*type : NULL;
}

static struct tripwire *tripwire_new(PyObject *dict, PyObject *name)
{
    bool collecting = collector_pause();
    PyTypeObject *type = tripwire_type();
    OWNED arguments = type ? PyTuple_Pack(1, name) : NULL;
    struct tripwire *tripwire =
        arguments ? (struct tripwire *)PyUnicode_Type.tp_new(type, arguments, NULL) : NULL;
    collector_resume(collecting);
    PyErr_Clear();
    if (tripwire) {
        tripwire->name = Py_NewRef(name);
        tripwire->home = dict;
    }
    return tripwire;
}

static struct tripwire *as_tripwire(PyObject *key)
{
    return key && Py_TYPE(key)->tp_hash == hash ? (struct tripwire *)key : NULL;
}

struct tripwire *tripwire_find(PyObject *dict, PyObject *name)
{
    OWNED key = dict_own_key(dict, name);
    struct tripwire *tripwire = as_tripwire(key);
    return tripwire && tripwire->home == dict ? (struct tripwire *)Py_NewRef(key) : NULL;
}

struct tripwire *tripwire_over(PyObject *dict, PyObject *name)
{
    OWNED key = dict_own_key(dict, name);
    struct tripwire *tripwire = as_tripwire(key);
    if (tripwire && tripwire->home == dict)
        return (struct tripwire *)Py_NewRef(key);
    if (!key || !(tripwire || PyUnicode_CheckExact(key)))
        return NULL;
    tripwire = tripwire_new(dict, tripwire ? tripwire->name : key);
    if (tripwire && !dict_swap_key(dict, key, (PyObject *)tripwire))
        Py_CLEAR(tripwire);
    return tripwire;
}

struct tripwire *tripwire_ahead_of(PyObject *dict, PyObject *name)
{
    OWNED value = dict_item(dict, name);
    if (value)
        return tripwire_over(dict, name);
    struct tripwire *tripwire = tripwire_new(dict, name);
    if (tripwire && !PyDict_SetDefault(dict, (PyObject *)tripwire, Py_None)) {
        PyErr_Clear();
        Py_CLEAR(tripwire);
    }
    if (tripwire)
        tripwire->reserved_in = Py_NewRef(dict);
    return tripwire;
}

void tripwires_remove(PyObject *dict)
{
    OWNED keys = dict && PyDict_CheckExact(dict) ? PyDict_Keys(dict) : NULL;
    PyErr_Clear();
    for (Py_ssize_t i = peek_length(keys); keys && i-- > 0;) {
        struct tripwire *tripwire = as_tripwire(PyList_GET_ITEM(keys, i));
        if (tripwire && !tripwire->reserved_in)
            dict_swap_key(dict, (PyObject *)tripwire, tripwire->name);
    }
}
