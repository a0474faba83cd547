/* All that differs between CPython versions, and every use of its internals. */
#ifndef IMPORTTRACE_HOOK_COMPAT_COMPAT_H
#define IMPORTTRACE_HOOK_COMPAT_COMPAT_H

#include <Python.h>

#include <stdatomic.h>
#include <stdbool.h>

#include "base/text.h"
#include "hook/compat/python39.h"

/* Frames are read in place. A frame object would cost time and show in the collector's counts. */
struct frame;

struct frame *frame_current(void);
struct frame *frame_caller(struct frame *frame);
/* How far out from the running code a frame is. NULL lies beyond the outermost one. */
unsigned frame_distance(const struct frame *frame);
#define FRAME_IS_ELSEWHERE UINT_MAX
PyCodeObject *frame_code(struct frame *frame);
PyObject *frame_globals(struct frame *frame);
/* The next instruction's place in the code, as an opaque number. */
uintptr_t frame_position(struct frame *frame);
bool frame_runs_import_statement(struct frame *frame);
/* These two accept NULL. The local is borrowed, or NULL if it is unbound. */
bool frame_is_named(struct frame *frame, struct text name);
PyObject *frame_local(struct frame *frame, struct text name);

/* A line table is read from its start, which is slow for each import of a long module in turn. A
 * cursor resumes where the last reading stopped. Its owner releases `table`. */
struct line_cursor {
    PyObject **table;
    int first_line;
    PyCodeAddressRange range;
};
/* The cursor may be NULL. */
int frame_line(struct frame *frame, struct line_cursor *cursor);

/* Sends every call of a Python function to `entry`, leaving the object where it is. */
void function_patch(PyObject *function, vectorcallfunc entry);
void function_restore(PyObject *function, vectorcallfunc original);
bool is_python_function(PyObject *object);
/* Runs a patched function at the recursion cost of an ordinary call. */
PyObject *function_call(vectorcallfunc original, PyObject *function, PyObject *const *args,
                        size_t nargsf, PyObject *kwnames);

/* How to call a built-in function. One that takes a tuple of arguments, as __import__ does on
 * 3.10, has no vectorcall pointer of its own. */
vectorcallfunc builtin_entry(PyCFunctionObject *builtin);
/* Calls a patched one at the recursion cost that the call site would have had. */
PyObject *builtin_call(vectorcallfunc original, PyObject *builtin, PyObject *const *args,
                       size_t nargsf, PyObject *kwnames);

/* Memory that lives as long as the current interpreter, or NULL. It starts as zeros. */
void *interpreter_data(const char *key);
void *interpreter_add_data(const char *key, size_t bytes, PyCapsule_Destructor destructor);

/* How many interpreters the process has had, the main one and those that are gone included. */
int64_t interpreters_created(void);

/* Where the interpreter remembers its own builtins.NAME, for __import__ and __lazy_import__. While
 * that slot and the builtin agree, import statements do not call it. NULL if there is none. */
PyObject **interpreter_fast_path_slot(const char *name);

/* Where the collector keeps its callbacks. NULL if this interpreter is laid out differently from
 * the one we were built for. */
PyObject **interpreter_gc_callbacks_slot(void);
bool interpreter_is_collecting(void);

/* Until 3.12 any allocation may start a collection, and so run the program's code. */
bool collector_pause(void);
void collector_resume(bool was_enabled);

extern const bool interpreter_is_free_threaded, interpreter_audits_new_threads;
/* Whether posix_spawn takes None for this process's environment. */
extern const bool interpreter_spawns_with_none;
/* False for a hooked function that only other versions have. */
bool interpreter_has_function(const char *name);

/* sys.orig_argv, and sys.stdlib_module_names, given the standard library's folder. New references,
 * or NULL with no exception set. */
PyObject *interpreter_arguments(void);
PyObject *interpreter_standard_modules(struct text folder);

/* The placeholders of lazy imports. The callback runs whenever one is hashed, for the rest of the
 * process. Watching gives false if it cannot be done; the other two need it. */
bool placeholders_watch(void (*callback)(PyObject *placeholder));
bool placeholder_is_reifying(const void *placeholder);
/* The module's name, borrowed. A plain import has neither `from` nor `as`. */
PyObject *placeholder_module(PyObject *placeholder, bool *is_plain);

/* The one that the statement made: a placeholder for a name in its fromlist refers to it. */
const void *placeholder_source(PyObject *placeholder);

/* An interned string that each interpreter makes once. Declare it static. */
struct identifier {
    _Py_Identifier id;
};
#if PY_MINOR_VERSION == 9
#define IDENTIFIER(literal)                                                                        \
    {                                                                                              \
        {                                                                                          \
            .string = (literal)                                                                    \
        }                                                                                          \
    }
#else
#define IDENTIFIER(literal)                                                                        \
    {                                                                                              \
        {                                                                                          \
            .string = (literal), .index = -1                                                       \
        }                                                                                          \
    }
#endif
PyObject *identifier_string(struct identifier *identifier);

/* New references, or NULL with no exception set. */
PyObject *dict_item(PyObject *dict, PyObject *key);
PyObject *list_item(PyObject *list, Py_ssize_t index);

/* Whether the GIL that this thread holds keeps every other thread out of Python. */
bool one_gil_covers_all(void);

/* Whether its interpreter has no other thread. */
bool thread_is_alone(void);

/* A str's own hash, even for a subclass. */
Py_hash_t string_hash(PyObject *string);

/* For a holder that never blocks. Only without a GIL can it wait. */
void spin_lock(atomic_flag *lock);

/* The lock on the trace. Waiting for it cannot deadlock with a stop-the-world pause. */
void trace_mutex_lock(void);
void trace_mutex_unlock(void);
void trace_mutex_reset(void);

/* The slots of a module that any interpreter may load, with or without a GIL. */
extern PyModuleDef_Slot module_slots[];

#endif
