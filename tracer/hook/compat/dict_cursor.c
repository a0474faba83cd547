#include "hook/compat/dict_cursor.h"

/* Entries keep their places, in the order they came, until a resize makes a new table. */
static bool next(PyObject *dict, struct dict_cursor *cursor, PyObject **key, PyObject **value)
{
    const void *table = ((PyDictObject *)dict)->ma_keys;
    if (cursor->table != table)
        *cursor = (struct dict_cursor){table, 0};
    if (!PyDict_Next(dict, &cursor->position, key, value))
        return false;
    Py_INCREF(*key);
    Py_INCREF(*value);
    return true;
}

bool dict_cursor_next(PyObject *dict, struct dict_cursor *cursor, PyObject **key, PyObject **value)
{
#ifdef Py_GIL_DISABLED
    bool found;
    Py_BEGIN_CRITICAL_SECTION(dict);
    found = next(dict, cursor, key, value);
    Py_END_CRITICAL_SECTION();
    return found;
#else
    return next(dict, cursor, key, value);
#endif
}

bool dict_cursor_is_at_end(PyObject *dict, const struct dict_cursor *cursor)
{
    Py_ssize_t position = cursor->position;
    return cursor->table == ((PyDictObject *)dict)->ma_keys &&
           !PyDict_Next(dict, &position, NULL, NULL);
}
