#include "hook/peek.h"

enum {
    MOST_PLACES = 256 /* a key that lies further in is looked up each time */
};

INLINED void release_owned(PyObject **object)
{
    Py_XDECREF(*object);
}

INLINED struct failure failure_fetch(void)
{
    struct failure failure = {0};
    if (PyErr_Occurred())
        PyErr_Fetch(&failure.type, &failure.value, &failure.traceback);
    return failure;
}

INLINED void failure_restore(struct failure *failure)
{
    if (failure->type || PyErr_Occurred())
        PyErr_Restore(failure->type, failure->value, failure->traceback);
}

INLINED bool is_string(PyObject *object)
{
    return object && PyUnicode_Check(object);
}

INLINED bool is_something(PyObject *object)
{
    return object && object != Py_None;
}

INLINED struct text peek_text(PyObject *string)
{
    if (!is_string(string))
        return NO_TEXT;
    Py_ssize_t length = PyUnicode_GET_LENGTH(string);
    return (struct text){PyUnicode_DATA(string), (unsigned)Py_MIN(length, INT_MAX),
                         (enum text_layout)PyUnicode_KIND(string)};
}

INLINED bool peek_equals(PyObject *string, struct text ascii)
{
    return is_string(string) && PyUnicode_GET_LENGTH(string) == ascii.length &&
           PyUnicode_IS_ASCII(string) &&
           memcmp(PyUnicode_DATA(string), ascii.data, ascii.length) == 0;
}

bool peek_same_text(PyObject *one, PyObject *other)
{
    return is_string(one) && is_string(other) && PyUnicode_Compare(one, other) == 0;
}

/* Python hashes a string's bytes, which two strings of different widths may share. */
INLINED uint64_t peek_hash(PyObject *string)
{
    return is_string(string)
               ? (uint64_t)string_hash(string) ^ (uint64_t)PyUnicode_KIND(string) << 32
               : 0;
}

PyObject *peek_attribute(PyObject *object, PyObject *name)
{
    if (!object || !name || _PyType_Lookup(Py_TYPE(object), name))
        return NULL;
    PyObject *value = _PyObject_GenericGetAttrWithDict(object, name, NULL, 1);
    if (!value)
        PyErr_Clear();
    return value;
}

/* A subtype inherits the place of its dict, so most other types need no walk of their bases. */
INLINED bool is_module_object(PyObject *object)
{
    return object && Py_TYPE(object)->tp_dictoffset == PyModule_Type.tp_dictoffset &&
           PyModule_Check(object);
}

PyObject *peek_namespace(PyObject *module)
{
    return is_module_object(module) ? PyModule_GetDict(module) : NULL;
}

bool peek_is_initializing(PyObject *namespace)
{
    OWNED spec = dict_item_at(namespace, PLACE("__spec__"));
    OWNED initializing = peek_attribute(spec, NAME("_initializing"));
    return initializing == Py_True;
}

static PyObject *_Atomic main_sys; /* its dict */

static void forget_sys(PyObject *capsule)
{
    free(PyCapsule_GetPointer(capsule, NULL));
    PyObject *namespace = atomic_exchange(&main_sys, NULL);
    Py_XDECREF(namespace);
}

void peek_remember_sys(void)
{
    if (main_sys || PyInterpreterState_Get() != PyInterpreterState_Main())
        return;
    OWNED sys = peek_module("sys");
    OWNED modules = dict_item(peek_namespace(sys), NAME("modules"));
    if (modules && modules == PySys_GetObject("modules") &&
        interpreter_add_data("importtrace.sys", 1, forget_sys))
        main_sys = Py_NewRef(peek_namespace(sys));
    PyErr_Clear();
}

SELDOM static PyObject *find_place(PyObject *dict, struct dict_place *place, struct text key)
{
    PyObject *value = dict_item(dict, identifier_string(&place->key)), *each;
    Py_ssize_t position = 0;
    while (value && !interpreter_is_free_threaded && position < MOST_PLACES &&
           PyDict_Next(dict, &position, &each, NULL))
        if (peek_equals(each, key)) {
            atomic_store_explicit(&place->position, position - 1, memory_order_relaxed);
            break;
        }
    return value;
}

/* Without a GIL, another thread could free what PyDict_Next lends. */
INLINED PyObject *dict_item_at(PyObject *dict, struct dict_place *place, struct text key)
{
    Py_ssize_t position = atomic_load_explicit(&place->position, memory_order_relaxed);
    PyObject *found, *value;
    if (dict && !interpreter_is_free_threaded && PyDict_Next(dict, &position, &found, &value) &&
        peek_equals(found, key))
        return Py_NewRef(value);
    return find_place(dict, place, key);
}

INLINED PyObject *peek_sys(struct dict_place *place, struct text name)
{
    if (RARELY(!main_sys || PyInterpreterState_Get() != PyInterpreterState_Main()))
        return Py_XNewRef(PySys_GetObject(name.data));
    return dict_item_at(main_sys, place, name);
}

PyObject *peek_module(const char *name)
{
    OWNED key = PyUnicode_FromString(name);
    if (!key)
        PyErr_Clear();
    OWNED modules = peek_sys(PLACE("modules"));
    return dict_item(modules, key);
}

INLINED Py_ssize_t peek_length(PyObject *sequence)
{
    return sequence && (PyTuple_Check(sequence) || PyList_Check(sequence)) ? Py_SIZE(sequence) : 0;
}

INLINED PyObject *peek_item(PyObject *sequence, Py_ssize_t index)
{
    if (index >= peek_length(sequence))
        return NULL;
    return PyTuple_Check(sequence) ? Py_NewRef(PyTuple_GET_ITEM(sequence, index))
                                   : list_item(sequence, index);
}

static PyTypeObject *class_of(PyObject *object)
{
    return PyType_Check(object) ? (PyTypeObject *)object : Py_TYPE(object);
}

bool peek_has_method(PyObject *object, PyObject *name)
{
    if (!object || !name)
        return false;
    if (_PyType_Lookup(class_of(object), name))
        return true;
    OWNED own = PyType_Check(object) ? NULL : peek_attribute(object, name);
    return own != NULL;
}

struct text peek_type_name(PyObject *object)
{
    if (!object)
        return NO_TEXT;
    if (object == Py_None)
        return TEXT("None");
    if (PyMethod_Check(object))
        object = PyMethod_GET_SELF(object);
    if (is_python_function(object))
        return peek_text(((PyFunctionObject *)object)->func_name);
    const char *name = class_of(object)->tp_name;
    const char *dot = strrchr(name, '.');
    return text_from_string(dot ? dot + 1 : name);
}

static struct text read_type_name(const void *object)
{
    return peek_type_name((PyObject *)object);
}

/* A type that was not made at run time keeps its address and its name. */
struct keyed_text peek_keyed_type_name(PyObject *object)
{
    if (!object)
        return NO_KEYED_TEXT;
    PyObject *named = PyMethod_Check(object) ? PyMethod_GET_SELF(object) : object;
    PyTypeObject *class = class_of(named);
    uint64_t key = (uintptr_t) class + (named == Py_None);
    if (class->tp_flags & Py_TPFLAGS_HEAPTYPE)
        key = ~peek_hash(((PyHeapTypeObject *)class)->ht_name);
    else if (is_python_function(named))
        key = peek_hash(((PyFunctionObject *)named)->func_name);
    return (struct keyed_text){key, object, read_type_name};
}
