/* A tripwire takes the place of a name's key in a module's dict. It is a str of a subclass, with
 * the same text and hash, so each lookup has to call it. The value is left alone. */
#ifndef IMPORTTRACE_HOOK_USES_TRIPWIRE_H
#define IMPORTTRACE_HOOK_USES_TRIPWIRE_H

#include "hook/compat/bindings.h"

/* One statement's claim on a name. It does not change once a tripwire has it. */
struct binding {
    uint64_t number;
    uint64_t body;           /* the start of the module span that it ran in, or 0 */
    uintptr_t store;         /* the position of the instruction that makes it */
    struct binding *also;    /* `import a.b` and `import a.c` both stand behind `a` */
    struct binding *earlier; /* of the same tripwire, to be freed with it */
};

struct tripwire {
    PyUnicodeObject base;
    PyObject *name;   /* the plain str */
    const void *home; /* its dict. A copy of that, or `import *`, takes the key elsewhere */
    atomic_bool armed;
    /* The dict, while the key is in it ahead of its first store. Then it equals nothing. */
    _Atomic(PyObject *) reserved_in;
    _Atomic(struct binding *) latest, current;
    _Atomic(PyObject *) submodule; /* its full name, once importlib has set the attribute */
    atomic_bool holds_submodule;
    _Atomic(PyObject *) spec_of;      /* the name of its module, if it is the key `__spec__` */
    _Atomic uint64_t recorded_during; /* the start of a module span */
};

/* Told of each lookup of an armed tripwire. Gives whether the name is to be found. */
bool tripwire_on_lookup(struct tripwire *tripwire);

/* Records a look at a loaded module's spec, by code that would otherwise import it, as a hit. */
void cached_import_watch(PyObject *name, PyObject *module);
void cached_import_on_read(struct tripwire *tripwire, struct frame *frame);

/* Each gives a new reference to the tripwire for `name` in `dict`, or NULL. The second swaps one in
 * for a key that is there, and the third also reserves a place for a name that is not. */
struct tripwire *tripwire_find(PyObject *dict, PyObject *name);
struct tripwire *tripwire_over(PyObject *dict, PyObject *name);
struct tripwire *tripwire_ahead_of(PyObject *dict, PyObject *name);

/* Puts the plain keys back. */
void tripwires_remove(PyObject *dict);

#endif
