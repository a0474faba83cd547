/* Hooks on functions, in place: the object keeps its identity and no Python frame is added. */
#ifndef IMPORTTRACE_HOOK_HOOKS_H
#define IMPORTTRACE_HOOK_HOOKS_H

#include "hook/recorder.h"

struct hook {
    const char *module;
    /* "function", "Class.method", or "list[]function" for the function of that name in a list */
    const char *path;
    bool optional; /* no import goes unseen without it, or programs replace it as a matter of course
                    */
    bool failed;
    unsigned reported_in; /* a generation of the recorder */
    vectorcallfunc entry;
    vectorcallfunc original;
    PyMethodDef *stock_definition; /* these two only for a built-in function */
    PyMethodDef definition;
};

struct call {
    const struct hook *hook;
    PyObject *callable;
    PyObject *const *args;
    size_t nargsf;
    PyObject *kwnames;
};

/* Defines the hook `name`, which sends calls to `PyObject *handler(const struct call *)` while the
 * recorder is on. Other members of the hook may follow. */
#define HOOK(name, handler, module_name, ...)                                                      \
    static struct hook name;                                                                       \
    static PyObject *name##_entry(PyObject *callable, PyObject *const *args, size_t nargsf,        \
                                  PyObject *kwnames)                                               \
    {                                                                                              \
        const struct call call = {&(name), callable, args, nargsf, kwnames};                       \
        return recorder_is_on() ? handler(&call) : call_through(&call);                            \
    }                                                                                              \
    static struct hook name = {.module = (module_name), .entry = name##_entry, .path = __VA_ARGS__}

#define BOOTSTRAP "_frozen_importlib"
#define BOOTSTRAP_EXTERNAL "_frozen_importlib_external"

/* Each file's hooks, ending in NULL. */
typedef struct hook *const hook_list[];
extern hook_list import_hooks, lazy_hooks, finder_hooks, path_hook_hooks, loader_hooks, step_hooks,
    lock_hooks, effect_hooks, lifetime_hooks;

PyObject *call_through(const struct call *call);

/* Takes all hooks out for the length of the call, so that what it imports costs no more stack. */
PyObject *call_unhooked(const struct call *call);

/* Runs the call inside `span`, and closes that. */
struct span;
PyObject *call_and_close(const struct call *call, struct span *span);

/* Borrowed, or NULL if it was not passed. */
PyObject *call_argument(const struct call *call, Py_ssize_t position, struct text keyword);

/* These work on the current interpreter. */
void hooks_install(void);
void hooks_remove(void);

/* Names the functions that could not be hooked, once, on stderr and in the trace. */
void hooks_report_failures(void);

/* For importlib and zipimport, which may load, or load again, after tracing began. */
void hooks_install_in_new_module(PyObject *name, PyObject *namespace);

#endif
