#include "hook2/module_span.h"

#include "hook/callers.h"
#include "hook/compat/handlers.h"
#include "hook/known_modules.h"
#include "hook/metadata.h"
#include "hook/recorder.h"
#include "hook/spans/attempt.h"
#include "hook/spans/failure.h"
#include "hook/spans/module_span.h"
#include "hook/usage.h"
#include "hook2/compat/calls.h"
#include "hook2/compat/dicts.h"
#include "hook2/failure.h"
#include "hook2/finder_span.h"
#include "hook2/hooks.h"
#include "hook2/origin.h"

struct module_detail {
    struct usage at_start;
    const char *step;
    bool began, ran_code, is_package, is_found, is_published;
    bool ignores_lookup; /* reload first checks that the module is there */
};

#define DETAIL(span) SPAN_DETAIL(struct module_detail, span)
#define MODULE_NAME(span) ((span)->held[0])
#define FILE_NAME(span) ((span)->held[1])
#define LOADER(span) ((span)->held[2])

static PyObject *object_of(const struct span *module)
{
    return dict_item(PyInterpreterState_Get()->modules, MODULE_NAME(module));
}

bool module_is_present(struct span *module)
{
    OWNED object = module ? object_of(module) : NULL;
    return is_something(object);
}

static void take_file(struct span *module, PyObject *namespace)
{
    OWNED path = dict_item(namespace, NAME("__path__"));
    DETAIL(module)->is_package |= path != NULL;
    if (!FILE_NAME(module))
        FILE_NAME(module) = dict_item(namespace, NAME("__file__"));
}

static void write_start(struct writer *writer, struct span *span)
{
    writer_string(writer, KEY_STEP, DETAIL(span)->step);
    if (!import_around(span->parent))
        callers_write(writer, span->anchor, true);
    DETAIL(span)->at_start = usage_at(span_track(span)->latest_ns, false);
}

static void write_outcome(struct writer *writer, struct span *span, struct failure failure)
{
    const struct module_detail *detail = DETAIL(span);
    bool found = detail->is_found;
    writer_string(writer, KEY_RESULT,
                  !found         ? RESULT_NOT_FOUND
                  : failure.type ? RESULT_RAISED
                                 : RESULT_LOADED);
    known_modules_expect(MODULE_NAME(span), found);
    if (!found || !failure.type)
        attempt_saw(found ? SAW_LOAD : SAW_MISS);
    if (found && failure.type)
        failure_write(writer, failure);
    if (found && (!failure.type || FILE_NAME(span) || is_something(LOADER(span))))
        origin_write(writer, FILE_NAME(span), LOADER(span), detail->ran_code);
    writer_flag(writer, KEY_PACKAGE, detail->is_package);
    span_finish_module(writer, span, detail->at_start, found);
}

static const struct span_kind module_kind = {
    CATEGORY_MODULE,
    .write_start = write_start,
    .write_outcome = write_outcome,
};

static void start_loader_call(struct writer *writer, struct span *span, struct row_times times)
{
    struct text loader = peek_type_name(LOADER(span->module));
    rows_loader_call(writer, times, span->name.data, peek_keyed(MODULE_NAME(span->module)),
                     keyed_text_of(&loader));
}

static const struct span_kind loader_call_kind = {CATEGORY_LOADER, .start_row = start_loader_call,
                                                  .write_outcome = failure_write_type};
/* All between the search and the body. It is named once that shows what kind of module it is. */
static const struct span_kind reading_kind = {CATEGORY_LOADER, .start_row = span_start_step,
                                              .write_outcome = failure_write_type};
static const struct span_kind body_kind = {CATEGORY_LOADER, .runs_module_code = true,
                                           .start_row = span_start_step,
                                           .write_outcome = failure_write_type};
/* Holds the steps that imp.load_module takes for a loader written in Python. */
static const struct span_kind load_scope = {CATEGORY_LOADER, .is_scope = true};

struct span *module_around(struct span *span)
{
    enum category category = span ? span->kind->category : CATEGORY_IMPORT;
    return category == CATEGORY_MODULE || category == CATEGORY_FINDER || category == CATEGORY_LOADER
               ? span->module
               : NULL;
}

static void publish(struct span *module, bool flushes)
{
    struct track_clock *track;
    struct writer *writer = span_acquire_inside(module, &track);
    if (!writer)
        return;
    known_modules_expect(MODULE_NAME(module), true);
    if (PyUnicode_FindChar(MODULE_NAME(module), '.', 0, INT_MAX, 1) < 0 || !module->parent ||
        !module->parent->module)
        metadata_write_path(writer, track, module->start_ns);
    if (flushes) {
        writer_flush(writer);
        (import_around(module->parent) ?: module)->flush_at_close = true;
    }
    DETAIL(module)->is_published = flushes;
    recorder_release();
}

static void note_begun(struct span *module)
{
    if (!DETAIL(module)->began)
        attempt_saw(SAW_RUN);
    DETAIL(module)->began = true;
    if (!DETAIL(module)->is_published)
        publish(module, true);
}

static struct span *open_reading(struct span *parent)
{
    return span_leave_open(parent, &reading_kind, text_from_string(LOADER_EXTENSION));
}

/* Ends the search, if `top` is one. Gives the new top. */
static struct span *begin_load(struct span *top)
{
    struct span *module = top->module;
    uint64_t start_ns = 0;
    if (finder_call_in(top)) {
        if (!LOADER(module))
            LOADER(module) = finder_of_entry(top);
        start_ns = finder_close_as_found(top);
    } else if (top != module) {
        return top;
    }
    note_begun(module);
    struct span *reading = open_reading(module);
    if (start_ns)
        span_start_at(reading, start_ns);
    return reading;
}

static void begin_body(struct span *top, PyFrameObject *frame)
{
    struct span *reading = begin_load(top), *parent = reading->parent, *module = reading->module;
    DETAIL(module)->ran_code = true;
    take_file(module, frame->f_globals);
    reading->name =
        text_from_string(origin_is_bytecode(FILE_NAME(module)) ? LOADER_UNMARSHAL : LOADER_COMPILE);
    span_close(reading);
    span_leave_open(parent, &body_kind, text_from_string(LOADER_BODY));
    calls_listen(NULL);
}

/* Whether a function that is starting has the text among its arguments, or in its `*args`. */
static bool is_given(PyFrameObject *frame, PyObject *text)
{
    const PyCodeObject *code = frame->f_code;
    for (int i = 0; i < code->co_argcount; i++)
        if (peek_same_text(frame->f_localsplus[i], text))
            return true;
    PyObject *rest = code->co_flags & CO_VARARGS ? frame->f_localsplus[code->co_argcount] : NULL;
    for (Py_ssize_t i = 0; i < peek_length(rest); i++) {
        OWNED argument = peek_item(rest, i);
        if (peek_same_text(argument, text))
            return true;
    }
    return false;
}

/* `self`, or for a plain function its name. */
static PyObject *callee_of(PyFrameObject *frame)
{
    PyObject *first = frame->f_code->co_argcount ? frame->f_localsplus[0] : NULL;
    return first && !is_string(first) ? first : (PyObject *)frame->f_code;
}

static void on_call(struct span *top, PyFrameObject *frame)
{
    struct span *module = top->module;
    struct finder_call *entry = finder_call_in(top);
    if (frame_is_named(frame_of_object(frame), TEXT("<module>"))) {
        begin_body(top, frame);
        return;
    }
    if (entry && is_given(frame, finder_entry(top))) {
        OWNED path = Py_NewRef(finder_entry(top));
        (top->written_in ? span_close : span_discard)(top);
        finder_call_in(finder_open_in(module, ROLE_HOOK, callee_of(frame), path))->frame = frame;
        return;
    }
    /* Anything else that runs now is a finalizer, a signal handler, a codec or a warning. */
    if (top->kind == &reading_kind || !is_given(frame, MODULE_NAME(module)))
        return;
    if (LOADER(module)) {
        note_begun(module);
        span_leave_open(module, &loader_call_kind, text_from_string(LOADER_LOAD_MODULE));
        calls_listen(NULL);
    } else {
        entry = entry ?: finder_call_in(finder_open_in(module, ROLE_META, callee_of(frame), NULL));
        entry->frame = frame;
    }
}

static void on_return(struct span *top, PyFrameObject *frame, PyObject *result)
{
    struct finder_call *call = finder_call_in(top);
    if (!call || call->frame != frame)
        return;
    struct span *module = top->module;
    OWNED hooked_entry = call->role == ROLE_HOOK ? Py_NewRef(finder_entry(top)) : NULL;
    call->found = hooked_entry ? result != NULL : is_something(result);
    if (call->found && !hooked_entry && !LOADER(module))
        LOADER(module) = Py_NewRef(result);
    span_close(top);
    if (hooked_entry)
        finder_open_in(module, ROLE_ENTRY, NULL, hooked_entry);
}

static bool awaits_calls(struct span *top)
{
    return module_around(top) && top->kind != &body_kind && top->kind != &loader_call_kind;
}

static void on_function(PyFrameObject *frame, bool returns, PyObject *result)
{
    struct span *top = recorder_is_on() ? span_current() : NULL;
    if (!top || !top->module || !awaits_calls(top) || top->anchor != frame_of_object(frame->f_back))
        return;
    SET_EXCEPTION_ASIDE(pending);
    if (returns)
        on_return(top, frame, result);
    else if (!finder_call_in(top) || !finder_call_in(top)->frame)
        on_call(top, frame);
}

void module_resume(struct span *top)
{
    calls_listen(awaits_calls(top) ? on_function : NULL);
}

static lookup_function on_cache_lookup;
static struct dict_watch cache_watch = {.hook = on_cache_lookup};

static void on_path_entry(struct span *top, PyObject *entry)
{
    struct span *module = top->module;
    if (DETAIL(module)->began || (top != module && finder_entry(top) == entry))
        return;
    if (top != module)
        span_close(top);
    finder_open_in(module, ROLE_ENTRY, NULL, entry);
}

static PyDictEntry *on_cache_lookup(PyDictObject *cache, PyObject *key, long hash)
{
    struct span *top = dicts_are_peeked || !recorder_is_on() ? NULL : span_current();
    if (module_around(top) && top->anchor == frame_current() && PyString_Check(key))
        on_path_entry(top, key);
    return dict_look_up(&cache_watch, cache, key, hash);
}

/* The program may have replaced the cache since the last search. */
static void watch_path_entries(void)
{
    OWNED cache = peek_sys(PLACE("path_importer_cache"));
    dict_watch(&cache_watch, cache);
}

static struct span *open_module(struct span *parent, PyObject *name, const char *step, bool flushes)
{
    struct span *span = span_open(parent, &module_kind, peek_text(name));
    MODULE_NAME(span) = Py_NewRef(name);
    *DETAIL(span) = (struct module_detail){.step = step};
    publish(span, flushes);
    watch_path_entries();
    module_resume(span);
    return span;
}

struct span *module_open_for_step(struct span *scope, PyObject *name, const char *step,
                                  bool is_relative_attempt)
{
    return open_module(scope, name, step, !is_relative_attempt);
}

struct span *module_open_for_reload(struct span *import, PyObject *name)
{
    struct span *span = open_module(import, name, NULL, true);
    DETAIL(span)->ignores_lookup = true;
    return span;
}

struct span *module_open_for_load(struct span *parent, PyObject *name)
{
    bool is_part =
        span_is(parent, &loader_call_kind) && peek_same_text(MODULE_NAME(parent->module), name);
    struct span *span =
        is_part ? span_open(parent, &load_scope, NO_TEXT) : open_module(parent, name, NULL, true);
    note_begun(is_part ? parent->module : span);
    module_resume(open_reading(span));
    return span;
}

bool module_close(struct span *span, bool failed)
{
    struct span *module = span->module, *parent = span->parent;
    struct module_detail *detail = DETAIL(module);
    bool found = true;
    if (span == module) {
        SET_EXCEPTION_ASIDE(failure);
        OWNED object = object_of(module);
        found = detail->began || (failed ? !failure_is_absence(failure) : is_something(object));
        struct span *top = found ? span_current() : NULL;
        if (top && top->module == module && !detail->began && !LOADER(module))
            top = begin_load(top);
        if (top && top->kind == &reading_kind && failure_is_syntax(failure)) {
            top->name = text_from_string(LOADER_COMPILE);
            FILE_NAME(module) = FILE_NAME(module) ?: failure_syntax_file(failure);
        }
        detail->is_found = found;
        if (!found)
            failure_note_absent(failure, MODULE_NAME(module));
        if (!failed)
            take_file(module, peek_namespace(object));
        if (found && !failed)
            hooks_install_in(MODULE_NAME(module), peek_namespace(object));
    }
    span_close(span);
    module_resume(parent);
    return found;
}

bool module_on_lookup(struct span *top, PyObject *key)
{
    struct span *module = top->module;
    if (!peek_equals(key, module->name))
        return false;
    if (DETAIL(module)->ignores_lookup)
        DETAIL(module)->ignores_lookup = false;
    else
        begin_load(top);
    return true;
}

void module_on_nested_import(struct span *top)
{
    OWNED finder = finder_call_in(top) ? finder_of_entry(top) : NULL;
    if (top && top->module && finder == Py_None && !finder_call_in(top)->frame)
        begin_load(top);
}

/* The rest is what the shared code asks of a module. */

bool peek_is_initializing(PyObject *namespace)
{
    OWNED name = dict_item(namespace, NAME("__name__"));
    for (struct span *span = name ? span_current() : NULL; span && span->module;
         span = span->module->parent)
        if (peek_equals(name, span->module->name))
            return true;
    return false;
}

bool module_is_native(struct span *module)
{
    return DETAIL(module)->began && !DETAIL(module)->ran_code;
}

struct site module_as_site(struct span *module)
{
    return (struct site){.importer = module->name,
                         .importer_object = Py_NewRef(MODULE_NAME(module))};
}

struct line_cursor *module_line_cursor(struct span *Py_UNUSED(span))
{
    return NULL;
}

void write_interpreter(struct writer *Py_UNUSED(writer))
{
}
