/* Follows what is added to a dict, without reading the rest again. */
#ifndef IMPORTTRACE_HOOK_COMPAT_DICT_CURSOR_H
#define IMPORTTRACE_HOOK_COMPAT_DICT_CURSOR_H

#include "hook/compat/compat.h"

struct dict_cursor {
    const void *table;
    Py_ssize_t position;
};

/* Gives new references. It starts again whenever the dict has been resized. */
bool dict_cursor_next(PyObject *dict, struct dict_cursor *cursor, PyObject **key, PyObject **value);

/* Only for a caller whose GIL keeps all other threads out. */
bool dict_cursor_is_at_end(PyObject *dict, const struct dict_cursor *cursor);

#endif
