/* Hooks on functions, in place: the object keeps its identity and no Python frame is added. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_HOOKS_H
#define IMPORTTRACE_HOOK_INTERCEPT_HOOKS_H

#include "hook/recorder.h"
#include "hook/spans/resolve.h"
#include "hook/spans/spans.h"

struct hook {
    struct hook *next;
    const char *module;
    /* "function", "Class.method", or "list[]function" for the function of that name in a list */
    const char *path;
    const char *own_name; /* the function's, if the path ends in another */
    bool optional; /* no import goes unseen without it, or programs replace it as a matter of course
                    */
    bool for_lines;   /* it is set only while bodies are split */
    bool for_finders; /* it is left out at the detail `modules` */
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
    __attribute__((constructor)) static void name##_add(void)                                      \
    {                                                                                              \
        (name).next = all_hooks;                                                                   \
        all_hooks = &(name);                                                                       \
    }                                                                                              \
    static struct hook name = {.module = (module_name), .entry = name##_entry, .path = __VA_ARGS__}

#define BOOTSTRAP "_frozen_importlib"
#define BOOTSTRAP_EXTERNAL "_frozen_importlib_external"

/* Every hook adds itself when the library loads. */
extern struct hook *all_hooks;

PyObject *call_through(const struct call *call);

/* Runs the call inside `span`, and closes that. */
PyObject *call_and_close(const struct call *call, struct span *span);

/* Borrowed, or NULL if it was not passed. */
PyObject *call_argument(const struct call *call, Py_ssize_t position, struct text keyword);

/* From the arguments of __import__ or __lazy_import__. A level that is no plain int counts as 0. */
struct request request_of_call(const struct call *call);

/* Whether the hook calls in progress have taken so much of this thread's C stack that the program
 * might run out. Each stays on it for as long as its import lasts. */
bool stack_is_short(void);

#endif
