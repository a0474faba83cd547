#include "hook2/compat/dicts.h"

#include "hook/compat/dict_cursor.h"

enum {
    MOST_SUSPECTS = 256
};

bool dicts_are_peeked;

static lookup_function *lookup_for_any_key;
static PyObject *suspects[MOST_SUSPECTS];
static size_t suspect_count;
static bool has_lost_suspects;

/* A dict changes to the general function at its first key that is no str. */
static bool find_general_lookup(void)
{
    PyObject *sample = PyDict_New();
    if (sample && !PyDict_GetItem(sample, Py_None))
        lookup_for_any_key = ((PyDictObject *)sample)->ma_lookup;
    Py_XDECREF(sample);
    PyErr_Clear();
    return lookup_for_any_key;
}

void dict_watch(struct dict_watch *watch, PyObject *dict)
{
    PyDictObject *table = dict && PyDict_Check(dict) ? (PyDictObject *)dict : NULL;
    if (!table || table->ma_lookup == watch->hook || !(lookup_for_any_key || find_general_lookup()))
        return;
    watch->dict = table;
    watch->original = table->ma_lookup;
    table->ma_lookup = watch->hook;
}

INLINED PyDictEntry *dict_look_up(struct dict_watch *watch, PyDictObject *dict, PyObject *key,
                                  long hash)
{
    if (dict != watch->dict)
        return lookup_for_any_key(dict, key, hash);
    /* The function for str keys would make that change itself, and overwrite the hook. */
    if (!PyString_CheckExact(key))
        watch->original = lookup_for_any_key;
    return watch->original(dict, key, hash);
}

PyObject *dict_item(PyObject *dict, PyObject *key)
{
    if (!dict || !key || !PyDict_Check(dict))
        return NULL;
    dicts_are_peeked = true;
    PyObject *value = PyDict_GetItem(dict, key);
    dicts_are_peeked = false;
    return Py_XNewRef(value);
}

void dict_cursor_suspect(PyObject *key)
{
    if (suspect_count == MOST_SUSPECTS)
        has_lost_suspects = true;
    else if (!suspect_count || suspects[suspect_count - 1] != key)
        suspects[suspect_count++] = Py_NewRef(key);
}

/* These dicts keep no order. So the cursor reads the whole of one once, and after that only the
 * keys that were looked up in vain, as every new one is. */
bool dict_cursor_next(PyObject *dict, struct dict_cursor *cursor, PyObject **key, PyObject **value)
{
    if (has_lost_suspects || cursor->table != dict)
        *cursor = (struct dict_cursor){dict, 0};
    has_lost_suspects = false;
    if (cursor->position >= 0 && PyDict_Next(dict, &cursor->position, key, value)) {
        Py_INCREF(*key);
        Py_INCREF(*value);
        return true;
    }
    cursor->position = -1;
    while (suspect_count) {
        *key = suspects[--suspect_count];
        if ((*value = dict_item(dict, *key)))
            return true;
        Py_XDECREF(*key);
    }
    return false;
}

bool dict_cursor_is_at_end(PyObject *dict, const struct dict_cursor *cursor)
{
    return cursor->table == dict && cursor->position < 0 && !suspect_count && !has_lost_suspects;
}
