#include "hook/intercept/loaders.h"

#include "hook/intercept/gc.h"
#include "hook/intercept/hooks.h"
#include "hook/peek.h"
#include "hook/registered.h"
#include "hook/spans/failure.h"
#include "hook/spans/module_span.h"

#define LOADER(span) ((span)->held[0])

static void start_row(struct writer *writer, struct span *span, struct row_times times)
{
    rows_loader_call(writer, times, span->name.data, peek_keyed(module_name(span->module)),
                     peek_keyed_type_name(LOADER(span)));
}

const struct span_kind loader_call_kind = {
    CATEGORY_LOADER,
    .start_row = start_row,
    .write_outcome = failure_write_type,
};

static const struct span_kind load_scope = {.is_scope = true};

static struct span *with_loader_of(PyObject *spec, struct span *span)
{
    LOADER(span) = peek_attribute(spec, NAME("loader"));
    return span;
}

static bool is_running(struct span *top, PyObject *name)
{
    if (!top || !top->module)
        return false;
    /* A finder may answer with the spec of another name. */
    if (top == top->module)
        return !module_has(top, LOAD_BEGAN);
    return (top->kind == &load_scope) ||
           (top->kind == &loader_call_kind && peek_same_text(module_name(top->module), name));
}

struct module_run run_enter(PyObject *name, PyObject *spec, struct text step)
{
    struct module_run run = {.inner = span_current()};
    if (!is_running(run.inner, name)) {
        run.watches_collections = !run.inner || !run.inner->module;
        if (run.watches_collections)
            gc_spans_adjust(1, 0);
        run.inner = run.opened = module_open_for_run(run.inner, name);
    }
    module_note(run.inner->module, LOAD_BEGAN);
    module_set_spec(run.inner->module, spec);
    if (step.data && run.inner->kind != &loader_call_kind) {
        run.inner = with_loader_of(spec, span_open(run.inner, &loader_call_kind, step));
        if (!run.opened)
            run.opened = run.inner;
    }
    return run;
}

struct module_run run_enter_namespace(PyObject *namespace)
{
    OWNED name = module_name_in(namespace);
    OWNED spec = dict_item_at(namespace, PLACE("__spec__"));
    return run_enter(name, spec, text_from_string(LOADER_EXEC_MODULE));
}

/* A function of the program may have either name, and use exec for something else. */
bool is_loader_running_module(struct frame *caller, PyObject *namespace)
{
    bool legacy = frame_is_named(caller, TEXT("load_module"));
    if (!legacy && !frame_is_named(caller, TEXT("exec_module")))
        return false;
    OWNED spec = dict_item_at(namespace, PLACE("__spec__"));
    OWNED name = module_name_in(namespace);
    OWNED module = dict_item(PySys_GetObject("modules"), name);
    return spec && namespace != frame_globals(caller) && !peek_equals(name, TEXT("__main__")) &&
           (peek_namespace(module) == namespace || (!legacy && spec != Py_None));
}

PyObject *run_leave(struct module_run run, PyObject *result)
{
    if (run.opened || run.inner == run.inner->module) {
        SET_EXCEPTION_ASIDE(pending);
        registered_look(span_current());
    }
    if (run.opened)
        span_close(run.opened);
    if (run.watches_collections)
        gc_spans_adjust(-1, 0);
    return result;
}

static struct module_run run_enter_spec(const struct call *call, struct text step)
{
    PyObject *spec = call_argument(call, 0, TEXT("spec"));
    OWNED name = peek_attribute(spec, NAME("name"));
    return run_enter(name, spec, step);
}

static PyObject *on_load_unlocked(const struct call *call)
{
    struct module_run run = run_enter_spec(call, NO_TEXT);
    return run_leave(run, call_and_close(call, span_open(run.inner, &load_scope, NO_TEXT)));
}

/* Any loader's exec_module is what _load_unlocked does after this returns. */
static PyObject *on_module_from_spec(const struct call *call)
{
    struct span *scope = span_current();
    if (!span_is(scope, &load_scope))
        return call_through(call);
    PyObject *spec = call_argument(call, 0, TEXT("spec"));
    struct span *span = span_open(scope, &loader_call_kind, text_from_string(LOADER_CREATE_MODULE));
    PyObject *module = call_and_close(call, with_loader_of(spec, span));
    if (module)
        with_loader_of(
            spec, span_leave_open(scope, &loader_call_kind, text_from_string(LOADER_EXEC_MODULE)));
    return module;
}

static PyObject *on_load_backward_compatible(const struct call *call)
{
    struct module_run run = run_enter_spec(call, text_from_string(LOADER_LOAD_MODULE));
    return run_leave(run, call_through(call));
}

static PyObject *on_exec_in_existing_module(const struct call *call)
{
    struct module_run run = run_enter_spec(call, text_from_string(LOADER_EXEC_MODULE));
    return run_leave(run, call_through(call));
}

static PyObject *on_exec_module(const struct call *call)
{
    struct module_run run =
        run_enter_namespace(peek_namespace(call_argument(call, 1, TEXT("module"))));
    return run_leave(run, call_through(call));
}

HOOK(load_unlocked, on_load_unlocked, BOOTSTRAP, "_load_unlocked");
HOOK(module_from_spec, on_module_from_spec, BOOTSTRAP, "module_from_spec");
HOOK(load_legacy, on_load_backward_compatible, BOOTSTRAP, "_load_backward_compatible");
HOOK(exec_in_existing, on_exec_in_existing_module, BOOTSTRAP, "_exec");
HOOK(exec_module, on_exec_module, BOOTSTRAP_EXTERNAL, "_LoaderBasics.exec_module");
