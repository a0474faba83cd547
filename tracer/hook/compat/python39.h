/* What 3.10 added to the C API, for 3.9. */
#ifndef IMPORTTRACE_HOOK_COMPAT_PYTHON39_H
#define IMPORTTRACE_HOOK_COMPAT_PYTHON39_H

#include <Python.h>

#if PY_MINOR_VERSION == 9

static inline PyObject *new_reference(PyObject *object)
{
    Py_XINCREF(object);
    return object;
}
#define Py_NewRef(object) new_reference((PyObject *)(object))
#define Py_XNewRef Py_NewRef

/* A place in co_lnotab, whose entries are a step in the code and a signed step in lines. */
typedef struct {
    int ar_start, ar_line;
    const uint8_t *next, *end;
} PyCodeAddressRange;

/* It only moves forward. */
static inline int line_table_advance(int offset, PyCodeAddressRange *range)
{
    for (; range->next < range->end && range->ar_start + *range->next <= offset; range->next += 2) {
        range->ar_start += range->next[0];
        range->ar_line += (int8_t)range->next[1];
    }
    return range->ar_line;
}
#define _PyCode_CheckLineNumber line_table_advance
#define co_linetable co_lnotab

#endif
#endif
