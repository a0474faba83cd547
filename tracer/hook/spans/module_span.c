#include "hook/spans/module_span.h"

#include "hook/callers.h"
#include "hook/known_modules.h"
#include "hook/metadata.h"
#include "hook/peek.h"
#include "hook/recorder.h"
#include "hook/spans/attempt.h"
#include "hook/spans/failure.h"
#include "hook/usage.h"

struct module_detail {
    struct usage at_start;
    uint64_t compile_ns;
    unsigned events;
    struct line_cursor cursor;
};

#define DETAIL(span) SPAN_DETAIL(struct module_detail, span)
#define MODULE_NAME(span) ((span)->held[0])
#define SPEC(span) ((span)->held[1])
#define NATIVE_OBJECT(span) ((span)->held[2])
#define LINE_TABLE(span) ((span)->held[3])

const struct span_kind find_and_load_scope = {.is_scope = true};

void write_interpreter(struct writer *writer)
{
    PyInterpreterState *interpreter = PyInterpreterState_Get();
    if (interpreter != PyInterpreterState_Main())
        writer_integer(writer, KEY_INTERPRETER, PyInterpreterState_GetID(interpreter));
}

static void write_start(struct writer *writer, struct span *span)
{
    if (!span->parent || span->parent->kind->runs_module_code)
        callers_write_past_importlib(writer);
    write_interpreter(writer);
    DETAIL(span)->at_start = usage_at(span_track(span)->latest_ns, false);
}

/* By the loader's nearest standard base class. */
static const char *kind_of(PyObject *loader)
{
    if (!is_something(loader))
        return KIND_NAMESPACE;
    PyTypeObject *class = PyType_Check(loader) ? (PyTypeObject *)loader : Py_TYPE(loader);
    for (Py_ssize_t i = 0; i < peek_length(class->tp_mro); i++) {
        const char *name = ((PyTypeObject *)PyTuple_GET_ITEM(class->tp_mro, i))->tp_name;
        const char *kind = kind_of_loader(name);
        if (kind != KIND_CUSTOM)
            return kind;
    }
    return KIND_CUSTOM;
}

static const char *bytecode_state(struct span *span)
{
    if (!module_has(span, LOAD_COMPILED))
        return module_has(span, LOAD_UNMARSHALLED) ? BYTECODE_FRESH : NULL;
    if (module_has(span, LOAD_TRIED_TO_SAVE) && !module_has(span, LOAD_SAVED))
        return BYTECODE_UNWRITABLE;
    return module_has(span, LOAD_READ_CACHE) ? BYTECODE_STALE : BYTECODE_MISSING;
}

static void write_spec(struct writer *writer, struct span *span)
{
    OWNED origin = peek_attribute(SPEC(span), NAME("origin"));
    OWNED loader = peek_attribute(SPEC(span), NAME("loader"));
    OWNED locations = peek_attribute(SPEC(span), NAME("submodule_search_locations"));
    const char *kind = loader ? kind_of(loader) : KIND_CUSTOM;
    writer_text(writer, KEY_ORIGIN, peek_text(origin));
    writer_string(writer, KEY_KIND, kind);
    writer_text(writer, KEY_LOADER, peek_type_name(loader));
    writer_flag(writer, KEY_PACKAGE, is_something(locations));
    /* With no search on record, nothing else would say where it is. */
    if (kind == KIND_NAMESPACE && recorder_settings()->modules_only) {
        OWNED portions = peek_attribute(locations, NAME("_path"));
        OWNED first = peek_item(portions, 0);
        writer_text(writer, KEY_ENTRY, peek_text(first));
    }
    /* Other loaders have no cache, or keep one by rules of their own. */
    if (kind == KIND_SOURCE || kind == KIND_ZIP) {
        writer_string(writer, KEY_BYTECODE, bytecode_state(span));
        writer_flag(writer, KEY_BYTECODE_SAVED, module_has(span, LOAD_SAVED));
    }
}

static void write_references(struct writer *writer, PyObject *namespace)
{
    bool any = false;
    PyObject *value;
    for (Py_ssize_t position = 0; PyDict_Next(namespace, &position, NULL, &value);) {
        OWNED name = module_name_in(peek_namespace(value));
        if (!is_string(name) || peek_equals(name, TEXT("builtins")))
            continue;
        if (!any)
            writer_list(writer, KEY_REFERENCES);
        any = true;
        writer_item(writer, peek_text(name));
    }
    if (any)
        writer_list_done(writer);
}

static void write_outcome(struct writer *writer, struct span *span, struct failure failure)
{
    bool found = !module_has(span, LOAD_NOT_FOUND);
    writer_string(writer, KEY_RESULT,
                  !found         ? RESULT_NOT_FOUND
                  : failure.type ? RESULT_RAISED
                                 : RESULT_LOADED);
    if (!found)
        known_modules_expect(MODULE_NAME(span), false);
    if (!found || !failure.type)
        attempt_saw(found ? SAW_LOAD : SAW_MISS);
    if (found && failure.type)
        failure_write(writer, failure);
    if (SPEC(span))
        write_spec(writer, span);
    if (peek_namespace(NATIVE_OBJECT(span)))
        write_references(writer, peek_namespace(NATIVE_OBJECT(span)));
    writer_flag(writer, KEY_MADE_SOCKET, module_has(span, LOAD_MADE_SOCKET));

    span_finish_module(writer, span, DETAIL(span)->at_start, found);
    if (DETAIL(span)->compile_ns)
        writer_microseconds(writer, KEY_COMPILE_US, DETAIL(span)->compile_ns);
}

static const struct span_kind module_kind = {
    CATEGORY_MODULE,
    .write_start = write_start,
    .write_outcome = write_outcome,
};

static struct span *begin(struct span *span, PyObject *name)
{
    MODULE_NAME(span) = Py_XNewRef(name);
    span->name = is_string(name) ? peek_text(name) : TEXT("");
    DETAIL(span)->events = 0;
    DETAIL(span)->compile_ns = 0;
    DETAIL(span)->cursor.table = &LINE_TABLE(span);
    /* What was published as begun must be seen to end. */
    struct span *import = import_around(span->parent);
    (import ? import : span)->flush_at_close = true;

    struct track_clock *track;
    struct writer *writer = span_acquire_inside(span, &track);
    if (writer) {
        known_modules_expect(name, true);
        bool top_level = is_string(name) && PyUnicode_FindChar(name, '.', 0, INT_MAX, 1) < 0;
        if (top_level || !span->parent || !span->parent->module)
            metadata_write_path(writer, track, span->start_ns);
        writer_flush(writer);
        recorder_release();
    }
    return span;
}

struct span *module_open_for_search(struct span *scope, PyObject *name)
{
    return begin(span_leave_open(scope, &module_kind, NO_TEXT), name);
}

struct span *module_open_for_run(struct span *parent, PyObject *name)
{
    return begin(span_open(parent, &module_kind, NO_TEXT), name);
}

PyObject *module_name(struct span *module)
{
    return MODULE_NAME(module);
}

struct line_cursor *module_line_cursor(struct span *span)
{
    return span && span->module ? &DETAIL(span->module)->cursor : NULL;
}

void module_set_spec(struct span *module, PyObject *spec)
{
    if (is_something(spec) && !SPEC(module))
        SPEC(module) = Py_NewRef(spec);
}

void module_set_native_object(struct span *module, PyObject *object)
{
    if (!NATIVE_OBJECT(module))
        NATIVE_OBJECT(module) = Py_XNewRef(object);
}

void module_note(struct span *module, enum load_event event)
{
    if (event == LOAD_BEGAN && !module_has(module, LOAD_BEGAN))
        attempt_saw(SAW_RUN);
    DETAIL(module)->events |= event;
}

void module_add_compile_time(struct span *module, uint64_t time_ns)
{
    DETAIL(module)->compile_ns += time_ns;
}

bool module_has(struct span *module, enum load_event event)
{
    return DETAIL(module)->events & event;
}

bool module_is_native(struct span *module)
{
    OWNED loader = peek_attribute(SPEC(module), NAME("loader"));
    const char *kind = kind_of(loader);
    return kind == KIND_EXTENSION || kind == KIND_BUILTIN;
}

struct site module_as_site(struct span *module)
{
    PyObject *origin = peek_attribute(SPEC(module), NAME("origin"));
    return (struct site){.importer = module->name,
                         .file = peek_text(origin),
                         .importer_object = Py_XNewRef(MODULE_NAME(module)),
                         .file_object = origin};
}

PyObject *module_name_in(PyObject *namespace)
{
    if (!namespace)
        return NULL;
    OWNED spec = dict_item_at(namespace, PLACE("__spec__"));
    PyObject *name = peek_attribute(spec, NAME("name"));
    return name ? name : dict_item(namespace, NAME("__name__"));
}
