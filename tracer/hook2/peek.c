/* hook/peek.h for Python 2.7, where a string is a str or a unicode, and a class may be classic. */
#include "hook/peek.h"

INLINED void release_owned(PyObject **object)
{
    Py_XDECREF(*object);
}

INLINED struct failure failure_fetch(void)
{
    struct failure failure = {0};
    if (PyThreadState_GET()->curexc_type)
        PyErr_Fetch(&failure.type, &failure.value, &failure.traceback);
    return failure;
}

INLINED void failure_restore(struct failure *failure)
{
    if (failure->type || PyThreadState_GET()->curexc_type)
        PyErr_Restore(failure->type, failure->value, failure->traceback);
}

INLINED bool is_string(PyObject *object)
{
    return object && (PyString_Check(object) || PyUnicode_Check(object));
}

bool is_something(PyObject *object)
{
    return object && object != Py_None;
}

INLINED struct text peek_text(PyObject *string)
{
    if (!is_string(string))
        return NO_TEXT;
    if (PyString_Check(string))
        return (struct text){PyString_AS_STRING(string),
                             (unsigned)Py_MIN(PyString_GET_SIZE(string), INT_MAX), TEXT_UTF8};
    return (struct text){PyUnicode_AS_UNICODE(string),
                         (unsigned)Py_MIN(PyUnicode_GET_SIZE(string), INT_MAX),
                         (enum text_layout)sizeof(Py_UNICODE)};
}

INLINED bool peek_equals(PyObject *string, struct text ascii)
{
    return string && PyString_Check(string) && PyString_GET_SIZE(string) == ascii.length &&
           memcmp(PyString_AS_STRING(string), ascii.data, ascii.length) == 0;
}

bool peek_same_text(PyObject *one, PyObject *other)
{
    OWNED first = string_as_bytes(one);
    OWNED second = string_as_bytes(other);
    return first && second && _PyString_Eq(first, second);
}

INLINED uint64_t peek_hash(PyObject *string)
{
    if (!is_string(string))
        return 0;
    return (uint64_t)(PyString_Check(string) ? &PyString_Type : &PyUnicode_Type)->tp_hash(string);
}

PyObject *peek_attribute(PyObject *object, PyObject *name)
{
    if (object && PyInstance_Check(object))
        return dict_item(((PyInstanceObject *)object)->in_dict, name);
    PyObject **dict = object ? _PyObject_GetDictPtr(object) : NULL;
    return dict ? dict_item(*dict, name) : NULL;
}

bool is_module_object(PyObject *object)
{
    return object && PyModule_Check(object);
}

PyObject *peek_namespace(PyObject *module)
{
    return is_module_object(module) ? *_PyObject_GetDictPtr(module) : NULL;
}

void peek_remember_sys(void)
{
}

PyObject *dict_item_at(PyObject *dict, struct dict_place *place, struct text Py_UNUSED(key))
{
    return dict_item(dict, identifier_string(&place->key));
}

PyObject *peek_sys(struct dict_place *place, struct text name)
{
    return dict_item_at(PyInterpreterState_Get()->sysdict, place, name);
}

PyObject *peek_module(const char *name)
{
    OWNED key = PyString_FromString(name);
    if (!key)
        PyErr_Clear();
    return dict_item(PyInterpreterState_Get()->modules, key);
}

INLINED Py_ssize_t peek_length(PyObject *sequence)
{
    return sequence && (PyTuple_Check(sequence) || PyList_Check(sequence)) ? Py_SIZE(sequence) : 0;
}

PyObject *peek_item(PyObject *sequence, Py_ssize_t index)
{
    return index < peek_length(sequence) ? Py_NewRef(PySequence_Fast_GET_ITEM(sequence, index))
                                         : NULL;
}

bool peek_has_method(PyObject *object, PyObject *name)
{
    OWNED own = peek_attribute(object, name);
    return own || (object && name && _PyType_Lookup(Py_TYPE(object), name));
}

struct text peek_type_name(PyObject *object)
{
    if (!object)
        return NO_TEXT;
    if (object == Py_None)
        return TEXT("None");
    if (PyInstance_Check(object))
        object = (PyObject *)((PyInstanceObject *)object)->in_class;
    if (PyClass_Check(object))
        return peek_text(((PyClassObject *)object)->cl_name);
    if (PyFunction_Check(object))
        return peek_text(((PyFunctionObject *)object)->func_name);
    if (PyCode_Check(object))
        return peek_text(((PyCodeObject *)object)->co_name);
    const char *name = (PyType_Check(object) ? (PyTypeObject *)object : Py_TYPE(object))->tp_name;
    const char *dot = strrchr(name, '.');
    return text_from_string(dot ? dot + 1 : name);
}
