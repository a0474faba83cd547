/* Lets the sources that are shared with tracer/hook compile against Python 2.7. The build includes
 * it before each file. It supplies the names of Python 3's C API that they use. Where they say
 * PyUnicode they mean a str, which here is a string of bytes. */
#ifndef IMPORTTRACE_HOOK2_COMPAT_API_H
#define IMPORTTRACE_HOOK2_COMPAT_API_H

/* Python.h would include crypt.h, which we do not use and the wheels' glibc lacks. */
#undef HAVE_CRYPT_H
#include <Python.h>

#include <frameobject.h>
#include <pythread.h>
#include <stdbool.h>

typedef long Py_hash_t;
typedef int PyCodeAddressRange;
typedef struct PyModuleDef_Slot {
    int slot;
} PyModuleDef_Slot;
typedef struct {
    const char *string;
    Py_ssize_t index;
    PyObject *object;
} _Py_Identifier; // NOLINT(bugprone-reserved-identifier)
typedef PyObject *(*vectorcallfunc)(PyObject *, PyObject *const *, size_t, PyObject *);
typedef int (*Py_AuditHookFunction)(const char *, PyObject *, void *);

#define Py_UNUSED(name) unused_##name __attribute__((unused))
#define Py_MIN(a, b) ((a) < (b) ? (a) : (b))
#define Py_MAX(a, b) ((a) > (b) ? (a) : (b))
#define Py_ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define Py_IS_TYPE(object, type) (Py_TYPE(object) == (type))
#define PyVectorcall_NARGS(count) ((Py_ssize_t)(count))
#define PyInterpreterState_Get() (PyThreadState_GET()->interp)
#define PyInterpreterState_Main() main_interpreter
#define PyInterpreterState_GetID(interpreter) 1

/* The one in which the recorder started. */
extern PyInterpreterState *main_interpreter;

static inline PyObject *Py_XNewRef(PyObject *object)
{
    Py_XINCREF(object);
    return object;
}
#define Py_NewRef Py_XNewRef

#undef PyLong_Check
#define PyLong_Check(object)                                                                       \
    PyType_FastSubclass(Py_TYPE(object), Py_TPFLAGS_INT_SUBCLASS | Py_TPFLAGS_LONG_SUBCLASS)

#undef PyUnicode_CheckExact
#undef PyUnicode_FromString
#undef PyUnicode_AsUTF8String
#define PyUnicode_CheckExact PyString_CheckExact
#define PyUnicode_FromString PyString_FromString
#define PyUnicode_IS_ASCII PyString_Check
#define PyUnicode_EncodeFSDefault string_as_bytes
#define PyUnicode_AsUTF8String string_as_bytes
#define PyUnicode_FindChar string_find
#define PySys_GetObject sys_object
#define PyDict_SetDefault dict_set_default

/* A str itself, or a unicode in UTF-8. It looks up no codec, since that may import. */
PyObject *string_as_bytes(PyObject *string);
Py_ssize_t string_find(PyObject *string, int character, Py_ssize_t start, Py_ssize_t end,
                       int direction);
PyObject *sys_object(const char *name);
PyObject *dict_set_default(PyObject *dict, PyObject *key, PyObject *value);

#endif
