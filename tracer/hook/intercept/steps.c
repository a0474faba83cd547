/* The steps inside a loader call: read, unmarshal, compile, write, extension and body.
 * Most are hooks on the built-in functions that any loader must use, so third-party loaders
 * get them too. Outside a loader call those hooks do nothing. */
#include "hook/compat/audit_list.h"
#include "hook/compat/next_frame.h"
#include "hook/intercept/gc.h"
#include "hook/intercept/install.h"
#include "hook/intercept/loaders.h"
#include "hook/intercept/process.h"
#include "hook/lines/lines.h"
#include "hook/peek.h"
#include "hook/spans/failure.h"
#include "hook/spans/module_span.h"
#include "hook/uses/uses.h"

static const struct span_kind step_kind = {
    CATEGORY_LOADER,
    .is_importlib_step = true,
    .start_row = span_start_step,
    .write_outcome = failure_write_type,
};

static const struct span_kind module_code_kind = {CATEGORY_LOADER, .runs_module_code = true,
                                                  .start_row = span_start_step,
                                                  .write_outcome = failure_write_type};

static PyObject *call_as_step(const struct call *call, struct text step, PyObject *path,
                              enum load_event on_success)
{
    struct span *parent = span_current();
    if (!span_is(parent, &loader_call_kind))
        return call_through(call);
    struct span *span = span_open(parent, &step_kind, step);
    span->held[0] = Py_XNewRef(path);
    span->in_compiler |= on_success == LOAD_COMPILED;
    PyObject *result = call_and_close(call, span);
    if (result)
        module_note(parent->module, on_success);
    return result;
}

static PyObject *call_as_read(const struct call *call, PyObject *path)
{
    PyObject *suffix = NAME(".pyc");
    bool cache = is_string(path) && suffix && PyUnicode_Tailmatch(path, suffix, 0, INT_MAX, 1) == 1;
    return call_as_step(call, text_from_string(LOADER_READ), path,
                        cache ? LOAD_READ_CACHE : LOAD_BEGAN);
}

static PyObject *on_get_data(const struct call *call)
{
    return call_as_read(call, call_argument(call, 1, TEXT("path")));
}

static PyObject *on_zip_get_data(const struct call *call)
{
    OWNED path = peek_item(call_argument(call, 1, TEXT("toc_entry")), 0);
    return call_as_read(call, path);
}

/* While there is any audit hook, marshal copies the whole of its input to show it to that. */
static PyObject *on_unmarshal(const struct call *call)
{
    unsigned holds = audit_list_suspend();
    PyObject *code =
        call_as_step(call, text_from_string(LOADER_UNMARSHAL), NULL, LOAD_UNMARSHALLED);
    audit_list_resume(holds);
    return code;
}

static PyObject *on_compile(const struct call *call)
{
    struct span *parent = span_current();
    uint64_t start_ns = writer_now_ns();
    PyObject *code = call_as_step(call, text_from_string(LOADER_COMPILE), NULL, LOAD_COMPILED);
    if (span_is(parent, &loader_call_kind) && parent->is_scope)
        module_add_compile_time(parent->module, writer_now_ns() - start_ns);
    return code;
}

/* set_data swallows its errors. Only _write_atomic tells that the file was written. */
static PyObject *on_set_data(const struct call *call)
{
    return call_as_step(call, text_from_string(LOADER_WRITE), call_argument(call, 1, TEXT("path")),
                        LOAD_TRIED_TO_SAVE);
}

static PyObject *on_write_atomic(const struct call *call)
{
    struct span *step = span_current();
    PyObject *result = call_through(call);
    if (result && span_is(step, &step_kind))
        module_note(step->module, LOAD_SAVED);
    return result;
}

static PyObject *run_body(struct body_run run, struct span *parent)
{
    PyObject *result;
    if (!lines_run_body(run, parent, &result)) {
        struct span *body = span_open(parent, &module_code_kind, text_from_string(LOADER_BODY));
        result = run.start(run.context);
        span_close(body);
    }
    uses_record_body(run.code, parent->module ? parent->module->name : NO_TEXT);
    return result;
}

static PyObject *start_call(const void *call)
{
    return call_through(call);
}

static PyObject *call_as_body(const struct call *call, struct span *parent)
{
    return run_body((struct body_run){call_argument(call, 0, TEXT("source")), start_call, call},
                    parent);
}

static PyObject *on_exec(const struct call *call)
{
    struct span *parent = span_current();
    PyObject *namespace = call_argument(call, 1, TEXT("globals"));
    if (span_is(parent, &loader_call_kind)) {
        PyObject *result = call_as_body(call, parent);
        if (result && namespace && PyDict_Check(namespace))
            hooks_install_in_new_module(module_name(parent->module), namespace);
        return result;
    }
    /* The program is calling a third-party loader itself. */
    struct frame *caller = frame_current();
    if (namespace && is_loader_running_module(caller, namespace)) {
        struct module_run run = run_enter_namespace(namespace);
        return run_leave(run, call_as_body(call, run.inner));
    }
    if (frame_is_named(caller, TEXT("_exec_imports")))
        return call_as_startup(call, frame_local(caller, TEXT("filename")));
    return stack_is_short() ? call_unhooked(call) : call_through(call);
}

static PyObject *on_create_native(const struct call *call)
{
    PyObject *spec = call_argument(call, 0, TEXT("spec"));
    OWNED name = peek_attribute(spec, NAME("name"));
    struct span *parent = span_current();
    struct module_run run = span_is(parent, &loader_call_kind)
                                ? (struct module_run){.inner = parent}
                                : run_enter(name, spec, text_from_string(LOADER_CREATE_MODULE));
    struct span *step = span_open(run.inner, &module_code_kind, text_from_string(LOADER_EXTENSION));
    /* On 3.9 this is when gc takes the collector's list of callbacks. */
    bool is_gc = peek_equals(name, TEXT("gc"));
    if (is_gc)
        gc_spans_adjust(0, 1);
    PyObject *module = call_and_close(call, step);
    if (is_gc)
        gc_spans_adjust(0, -1);
    return run_leave(run, module);
}

static PyObject *on_exec_native(const struct call *call)
{
    PyObject *module = call_argument(call, 0, TEXT("mod"));
    struct span *parent = span_current();
    struct module_run run = span_is(parent, &loader_call_kind)
                                ? (struct module_run){.inner = parent}
                                : run_enter_namespace(peek_namespace(module));
    module_set_native_object(run.inner->module, module);
    bool is_gc = peek_equals(module_name(run.inner->module), TEXT("gc"));
    if (is_gc)
        gc_spans_adjust(0, 1);
    PyObject *result = call_as_body(call, run.inner);
    if (is_gc)
        gc_spans_adjust(0, -1);
    if (result && peek_namespace(module))
        hooks_install_in_new_module(module_name(run.inner->module), peek_namespace(module));
    return run_leave(run, result);
}

static PyObject *run_for_embedder(const void *evaluation, struct frame *frame)
{
    struct module_run run = run_enter_namespace(frame_globals(frame));
    struct body_run body = {(PyObject *)frame_code(frame), next_frame_run, evaluation};
    return run_leave(run, run_body(body, run.inner));
}

/* PyImport_ExecCodeModule calls this just before it runs the code, and nothing afterwards. That is
 * how uWSGI loads an application's file. */
static PyObject *on_fix_up_module(const struct call *call)
{
    PyObject *namespace = call_argument(call, 0, TEXT("ns"));
    PyObject *result = call_through(call);
    if (result && !frame_current() && namespace && PyDict_Check(namespace))
        next_frame_wrap(namespace, run_for_embedder);
    return result;
}

HOOK(fix_up_module, on_fix_up_module, BOOTSTRAP_EXTERNAL, "_fix_up_module", .optional = true);
HOOK(get_data, on_get_data, BOOTSTRAP_EXTERNAL, "FileLoader.get_data");
HOOK(zip_get_data, on_zip_get_data, "zipimport", "_get_data");
HOOK(marshal_loads, on_unmarshal, "marshal", "loads");
HOOK(get_frozen_object, on_unmarshal, "_imp", "get_frozen_object");
HOOK(compile, on_compile, "builtins", "compile");
HOOK(set_data, on_set_data, BOOTSTRAP_EXTERNAL, "SourceFileLoader.set_data");
HOOK(write_atomic, on_write_atomic, BOOTSTRAP_EXTERNAL, "_write_atomic");
HOOK(exec, on_exec, "builtins", "exec");
HOOK(create_dynamic, on_create_native, "_imp", "create_dynamic");
HOOK(create_builtin, on_create_native, "_imp", "create_builtin");
HOOK(exec_dynamic, on_exec_native, "_imp", "exec_dynamic");
HOOK(exec_builtin, on_exec_native, "_imp", "exec_builtin");
