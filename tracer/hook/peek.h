/* Reads the program's objects without running any of its code. Every function accepts NULL and
 * objects of the wrong type, and none raises. Returned objects are new references. */
#ifndef IMPORTTRACE_HOOK_PEEK_H
#define IMPORTTRACE_HOOK_PEEK_H

#include "hook/compat/compat.h"
#include "trace/write/rows.h"

/* Declares a variable whose reference is released when it goes out of scope. */
#define OWNED __attribute__((cleanup(release_owned))) PyObject *
void release_owned(PyObject **object);

/* An exception. All are NULL for none. */
struct failure {
    PyObject *type, *value, *traceback;
};

/* Sets a pending exception aside until the end of the scope. */
#define SET_EXCEPTION_ASIDE(name)                                                                  \
    __attribute__((cleanup(failure_restore), unused)) struct failure name = failure_fetch()
struct failure failure_fetch(void);
void failure_restore(struct failure *failure);

#define NAME(literal)                                                                              \
    __extension__({                                                                                \
        static struct identifier identifier = IDENTIFIER(literal);                                 \
        identifier_string(&identifier);                                                            \
    })

/* Where one line of our code last found its key. `__name__` is at the same place in nearly every
 * module's dict, and looking there costs less than a lookup. */
struct dict_place {
    _Atomic Py_ssize_t position;
    struct identifier key;
};

#define PLACE(literal)                                                                             \
    __extension__({                                                                                \
        static struct dict_place place = {.key = IDENTIFIER(literal)};                             \
        &place;                                                                                    \
    }),                                                                                            \
        TEXT(literal)

/* dict_item_at(globals, PLACE("__name__")) is dict_item(globals, NAME("__name__")). */
PyObject *dict_item_at(PyObject *dict, struct dict_place *place, struct text key);

bool is_string(PyObject *object);
bool is_something(PyObject *object);

/* Borrows a str's characters. */
struct text peek_text(PyObject *string);
bool peek_equals(PyObject *string, struct text ascii);
bool peek_same_text(PyObject *one, PyObject *other);
uint64_t peek_hash(PyObject *string);

static inline struct text peek_read_string(const void *string)
{
    return peek_text((PyObject *)string);
}

static INLINED struct keyed_text peek_keyed(PyObject *string)
{
    return is_string(string) ? (struct keyed_text){peek_hash(string), string, peek_read_string}
                             : NO_KEYED_TEXT;
}

/* What an instance stores under `name`. Properties and __getattr__ are not consulted. */
PyObject *peek_attribute(PyObject *object, PyObject *name);

bool is_module_object(PyObject *object);

/* A module's dict, borrowed. This does not wake a LazyLoader's module. */
PyObject *peek_namespace(PyObject *module);
bool peek_is_initializing(PyObject *namespace);

/* An attribute of sys, by its PLACE. PySys_GetObject makes and hashes a string each time, which
 * this avoids in the main interpreter once peek_remember_sys has run there. */
PyObject *peek_sys(struct dict_place *place, struct text name);
void peek_remember_sys(void);

/* sys.modules[name]. */
PyObject *peek_module(const char *name);

/* For a list or a tuple. Anything else is empty. */
Py_ssize_t peek_length(PyObject *sequence);
PyObject *peek_item(PyObject *sequence, Py_ssize_t index);

/* Whether the object, or the class that it is, defines the method. */
bool peek_has_method(PyObject *object, PyObject *name);

/* The name of a class or function, or else of the object's type. */
struct text peek_type_name(PyObject *object);
struct keyed_text peek_keyed_type_name(PyObject *object);

#endif
