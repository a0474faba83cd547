/* The calls of a loader, and the module span around them. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_LOADERS_H
#define IMPORTTRACE_HOOK_INTERCEPT_LOADERS_H

#include "hook/spans/spans.h"

/* create_module, exec_module or load_module. */
extern const struct span_kind loader_call_kind;

/* One hook's part in a module's run. */
struct module_run {
    struct span *inner;  /* the innermost span now open */
    struct span *opened; /* the outermost that this hook opened, or NULL */
    bool watches_collections;
};

/* Joins the run of `name` if importlib is in the midst of it. Otherwise the program is driving a
 * loader itself, and this opens the module's span. Opens a loader call named `step` if none is. */
struct module_run run_enter(PyObject *name, PyObject *spec, struct text step);
struct module_run run_enter_namespace(PyObject *namespace);

/* Whether the exec that `caller` makes in `namespace` is a loader's run of a module. */
bool is_loader_running_module(struct frame *caller, PyObject *namespace);

/* Gives `result` back. */
PyObject *run_leave(struct module_run run, PyObject *result);

#endif
