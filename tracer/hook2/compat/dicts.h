/* Watches the lookups in one dict, through the function pointer that each dict of Python 2.7 has.
 * Setting and deleting an item are lookups too. */
#ifndef IMPORTTRACE_HOOK2_COMPAT_DICTS_H
#define IMPORTTRACE_HOOK2_COMPAT_DICTS_H

#include "hook/compat/compat.h"

typedef PyDictEntry *lookup_function(PyDictObject *dict, PyObject *key, long hash);

struct dict_watch {
    lookup_function *hook, *original;
    const PyDictObject *dict; /* not held */
};

/* True while the recorder itself reads a dict. */
extern bool dicts_are_peeked;

/* Moves the watch to this dict. Anything else is ignored. */
void dict_watch(struct dict_watch *watch, PyObject *dict);

/* The lookup itself, for the hook to call. Its result lasts until the dict may have changed. */
PyDictEntry *dict_look_up(struct dict_watch *watch, PyDictObject *dict, PyObject *key, long hash);

/* Tells dict_cursor_next of a key that may be about to enter sys.modules. */
void dict_cursor_suspect(PyObject *key);

#endif
