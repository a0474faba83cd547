#include "hook/spans/import_span.h"

#include "hook/callers.h"
#include "hook/children/quota.h"
#include "hook/compat/bindings.h"
#include "hook/hits.h"
#include "hook/metadata.h"
#include "hook/peek.h"
#include "hook/recorder.h"
#include "hook/registered.h"
#include "hook/spans/attempt.h"
#include "hook/spans/failure.h"
#include "hook/spans/fromlist.h"
#include "hook/spans/module_span.h"

struct import_detail {
    struct import import;
    uint64_t fingerprint; /* 0 if its hits are always listed */
    PyObject *result;     /* borrowed, while it closes */
    const char *relative;
};

#define DETAIL(span) SPAN_DETAIL(struct import_detail, span)
#define UNPICKLING(span) ((span)->held[0])

/* An extension that imports while it initialises has no frame, and is itself the importer. */
INLINED static struct site site_of(struct span *span)
{
    const struct import *import = &DETAIL(span)->import;
    if (RARELY(import->via == VIA_C) && span->module && span->parent &&
        span->parent->anchor == span->anchor && module_is_native(span->module))
        return module_as_site(span->module);
    return site_of_frame(import->site, module_line_cursor(span));
}

/* What pickle has just said that it is looking for, until the import that follows. */
static _Thread_local struct {
    uint64_t module_hash;
    char name[80];
} unpickling;

void import_expect_unpickling(PyObject *module, PyObject *name)
{
    struct text text = peek_text(name);
    bool fits = text.data && PyUnicode_IS_ASCII(name) && text.length < sizeof unpickling.name;
    if (fits)
        memcpy(unpickling.name, text.data, text.length);
    unpickling.name[fits ? text.length : 0] = '\0';
    unpickling.module_hash = peek_hash(module);
}

static PyObject *take_unpickling(const struct import *import)
{
    if (import->via == VIA_STATEMENT || !*unpickling.name)
        return NULL;
    PyObject *name = unpickling.module_hash == peek_hash(import->request.name)
                         ? PyUnicode_FromString(unpickling.name)
                         : NULL;
    PyErr_Clear();
    *unpickling.name = '\0';
    return name;
}

/* Whether pickle, having got the module, will not find its name there. */
SELDOM static bool lacks_unpickled_name(const struct span *span)
{
    PyObject *name = UNPICKLING(span);
    if (PyUnicode_FindChar(name, '.', 0, INT_MAX, 1) >= 0)
        return false;
    OWNED module = dict_item(PyImport_GetModuleDict(), DETAIL(span)->import.request.name);
    if (!module || !PyModule_CheckExact(module))
        return false;
    OWNED value = dict_item(peek_namespace(module), name);
    OWNED computes = dict_item(peek_namespace(module), NAME("__getattr__"));
    return !value && !computes;
}

INLINED static bool unpickling_fails(const struct span *span)
{
    return UNPICKLING(span) && lacks_unpickled_name(span);
}

__attribute__((noinline)) static void write_bound_names(struct writer *writer,
                                                        const struct import *import)
{
    struct store store = {.position = frame_position(import->site)};
    writer_list(writer, KEY_BINDS);
    for (Py_ssize_t left = Py_MAX(peek_length(import->fromlist), 1);
         left && frame_next_store(import->site, &store); left--)
        writer_item(writer, peek_text(store.name));
    writer_list_done(writer);
}

static void write_fromlist(struct writer *writer, PyObject *fromlist)
{
    rows_fromlist(writer);
    for (Py_ssize_t i = 0; i < peek_length(fromlist); i++) {
        OWNED name = peek_item(fromlist, i);
        writer_item(writer, peek_text(name));
    }
    rows_fromlist_done(writer);
}

static struct text read_request_name(const void *request)
{
    return request_name(request);
}

static struct keyed_text keyed_name(const struct request *request)
{
    struct keyed_text name = peek_keyed(request->name);
    if (RARELY(request->name_has_dots && request->level))
        name = (struct keyed_text){~name.key, request, read_request_name};
    return name;
}

static void start_row(struct writer *writer, struct span *span, struct row_times times)
{
    const struct import *import = &DETAIL(span)->import;
    struct site site = site_of(span);
    struct import_row row = {.name = keyed_name(&import->request),
                             .importer = peek_keyed(site.importer_object),
                             .file = peek_keyed(site.file_object),
                             .line = site.line,
                             .level = import->request.level,
                             .via = import->via};
    OWNED package = row.level ? request_package(&import->request, &row.source) : NULL;
    row.package = peek_keyed(package);
    row.package_is_bad = is_something(package) && !is_string(package);
    rows_import(writer, times, &row);
    if (peek_length(import->fromlist))
        write_fromlist(writer, import->fromlist);
    writer_text(writer, KEY_FUNCTION, site.function);
    site_release(&site);
    if (import->is_watched)
        write_bound_names(writer, import);
    writer_flag(writer, KEY_GUARDED, import->guarded);
    writer_flag(writer, KEY_FOR_COMPILER, span->in_compiler);
    if (import->declaration) {
        writer_text(writer, KEY_DECLARED_IMPORTER, import->declaration->importer);
        writer_text(writer, KEY_DECLARED_FILE, import->declaration->file);
        writer_integer(writer, KEY_DECLARED_LINE, import->declaration->line);
    }
    writer_text(writer, KEY_UNPICKLING, peek_text(UNPICKLING(span)));
    write_interpreter(writer);
}

/* A module's body needs no callers: the spans around it say who asked. Nor, for the sake of the
 * trace's size, does a plain statement that works in a function that the body calls. */
__attribute__((noinline)) static void write_callers(struct writer *writer, struct span *span,
                                                    bool failed)
{
    const struct import *import = &DETAIL(span)->import;
    bool in_body = frame_is_named(import->site, TEXT("<module>"));
    bool is_for_another = import->via != VIA_STATEMENT || !span->module ||
                          frame_is_named(import->site, TEXT("__getattr__"));
    if (failed ? !in_body || !span->module : span->ran_module && !in_body && is_for_another)
        callers_write(writer, import->site, failed);
}

/* Without a fromlist, the call gives the top package. It succeeded, so sys.modules is still there.
 */
static PyObject *imported_module(const struct import_detail *detail)
{
    if (detail->result && peek_length(detail->import.fromlist))
        return Py_NewRef(detail->result);
    OWNED absolute = resolve(&detail->import.request);
    return dict_item(PyImport_GetModuleDict(), absolute);
}

SELDOM static void write_failure(struct writer *writer, struct span *span, struct failure failure)
{
    writer_text(writer, KEY_RESULT, text_from_string(RESULT_FAILED));
    failure_write(writer, failure);
    write_callers(writer, span, true);
}

static void write_outcome(struct writer *writer, struct span *span, struct failure failure)
{
    const struct import_detail *detail = DETAIL(span);
    const struct import *import = &detail->import;
    writer_string(writer, KEY_RELATIVE, detail->relative);
    if (failure.type) {
        write_failure(writer, span, failure);
        return;
    }
    if (span->ran_module || !span->is_whole)
        writer_string(writer, KEY_RESULT, span->ran_module ? RESULT_LOADED : RESULT_HIT);
    /* A statement that finds its module still initialising always takes that module's lock. */
    bool may_be_partial = span->took_lock || import->via != VIA_STATEMENT;
    OWNED module = may_be_partial || peek_length(import->fromlist) ? imported_module(detail) : NULL;
    writer_flag(writer, KEY_PARTIAL,
                may_be_partial && peek_is_initializing(peek_namespace(module)));
    bool binds_names = import->via == VIA_STATEMENT || import->via == VIA_LAZY;
    bool lacks =
        fromlist_write_outcome(writer, module, &import->request, import->fromlist, binds_names);
    bool unpickles_nothing = unpickling_fails(span);
    writer_flag(writer, KEY_UNPICKLING_FAILS, unpickles_nothing);
    if (lacks || unpickles_nothing || span->ran_module)
        write_callers(writer, span, lacks || unpickles_nothing);
}

static const struct span_kind import_kind = {
    CATEGORY_IMPORT,
    .start_row = start_row,
    .write_outcome = write_outcome,
};

/* Opening a module's file hits `_io`. That is the import system's doing, and no edge. */
static struct span *module_that_depends(const struct import *import, const struct span *parent)
{
    if (!parent || (import->via == VIA_C && parent->kind->is_importlib_step &&
                    parent->anchor == frame_caller(import->site)))
        return NULL;
    return parent->module;
}

/* It includes the module that is loading, so that counting loses no edge of the import graph. No
 * object is kept alive, so addresses are backed up by what was at them. */
INLINED static uint64_t fingerprint_of(const struct import *import, const struct span *parent)
{
    uint64_t digest = peek_hash(import->request.name) + (uint64_t)import->request.level;
    const struct span *module = module_that_depends(import, parent);
    if (module)
        digest = hits_mix(digest, module->start_ns);
    if (import->site) {
        PyCodeObject *code = frame_code(import->site);
        digest = hits_mix(digest, frame_position(import->site));
        digest = hits_mix(digest, (uintptr_t)frame_globals(import->site));
        digest = hits_mix(digest, peek_hash(code->co_filename) + (uint64_t)code->co_firstlineno);
    }
    /* A statement's fromlist is a constant of its code. A call's arguments can vary. */
    if (import->via != VIA_STATEMENT) {
        digest = hits_mix(digest,
                          import->request.name_has_dots ? peek_hash(import->request.context) : 0);
        for (Py_ssize_t i = 0; i < peek_length(import->fromlist); i++) {
            OWNED item = peek_item(import->fromlist, i);
            digest = hits_mix(digest, peek_hash(item));
        }
    }
    return digest | 1;
}

/* Most imports are statements that a module's body runs once each, in order. They stay out of the
 * table of hits, where one in a loop gets its place on its second run. */
static bool is_first_run_in_body(const struct import *import, struct span *parent)
{
    if (!parent || !parent->kind->runs_module_code || import->via != VIA_STATEMENT ||
        frame_caller(import->site) != parent->anchor ||
        !frame_is_named(import->site, TEXT("<module>")) ||
        frame_position(import->site) <= parent->furthest_site)
        return false;
    parent->furthest_site = frame_position(import->site);
    return true;
}

static void set_detail(struct span *span, const struct import *import, uint64_t fingerprint)
{
    *DETAIL(span) = (struct import_detail){*import, .fingerprint = fingerprint};
}

__attribute__((noinline)) static struct span *open_counted(const struct import *import,
                                                           struct span *parent, struct frame *frame)
{
    bool counted =
        !recorder_settings()->list_all_hits && !import->declaration && !attempt_is_drafted();
    uint64_t fingerprint = counted ? fingerprint_of(import, parent) : 0;
    bool known = fingerprint && hits_seem_known(fingerprint);
    if (fingerprint && !known && !parent)
        known = quota_sibling_listed(fingerprint) && !recorder_has_file();
    if (!known && !(parent && parent->kind->is_importlib_step))
        registered_look(parent);
    struct span *span = known ? span_open_untimed(parent, &import_kind, frame)
                              : span_open(parent, &import_kind, NO_TEXT);
    set_detail(span, import, fingerprint);
    UNPICKLING(span) = take_unpickling(import);
    if (fingerprint && !known)
        attempt_begin(span, fingerprint);
    return span;
}

struct span *import_open(const struct import *import, struct span *parent, struct frame *frame)
{
    if (!is_first_run_in_body(import, parent))
        return open_counted(import, parent, frame);
    registered_look(parent);
    struct span *span = span_open(parent, &import_kind, NO_TEXT);
    set_detail(span, import, 0);
    return span;
}

void import_set_relative(struct span *span, const char *outcome)
{
    DETAIL(span)->relative = outcome;
}

static bool describe_for_counting(struct span *span, uint64_t key, struct repeat repeat)
{
    const struct import_detail *detail = DETAIL(span);
    OWNED absolute = resolve(&detail->import.request);
    const struct span *module = module_that_depends(&detail->import, span->parent);
    repeat.name = absolute ? peek_text(absolute) : TEXT("");
    repeat.during = module ? module->name : NO_TEXT;
    repeat.site = site_of(span);
    repeat.via = via_names[detail->import.via];
    bool kept = hits_describe(key, repeat);
    site_release(&repeat.site);
    return kept;
}

static bool count_hit(struct span *span)
{
    /* Enough other forks have listed it, or this one would have a file by now. */
    if (!span->start_ns && !span->parent && !recorder_has_file())
        return true;
    struct writer *writer = recorder_acquire();
    if (!writer)
        return false;
    enum hit_verdict verdict = hits_count(writer, DETAIL(span)->fingerprint);
    bool counted = verdict == HIT_COUNTED ||
                   (verdict == HIT_NEEDS_DESCRIBING &&
                    describe_for_counting(span, DETAIL(span)->fingerprint, (struct repeat){0}));
    recorder_release();
    return counted;
}

SELDOM static void write_path_before(struct span *span)
{
    struct writer *writer = attempt_is_drafted() ? NULL : span_acquire_before(span);
    if (writer) {
        metadata_write_path(writer, span_track(span), span->start_ns);
        recorder_release();
    }
}

static void close_listed(struct span *span)
{
    const struct import_detail *detail = DETAIL(span);
    /* A hit makes no search, so nothing else would show that sys.path now leads to another file. */
    if (detail->result && !span->written_in && detail->import.request.level <= 0 && span->stack &&
        span->start_ns && metadata_path_seems_changed())
        write_path_before(span);
    span_close(span);
}

__attribute__((noinline)) static void close_counted(struct span *span)
{
    const struct import_detail *detail = DETAIL(span);
    bool worked = detail->result != NULL;
    /* It was opened as a repeat, and nothing has happened inside it. */
    if (worked && !span->start_ns && !span->written_in && !UNPICKLING(span) &&
        hits_count_quickly(detail->fingerprint)) {
        span_discard(span);
        return;
    }
    if ((!worked || attempt_has_seen(span, SAW_MISS)) && !attempt_has_seen(span, SAW_LOAD)) {
        attempt_close_fruitless(span, detail->fingerprint, (uintptr_t)PyErr_Occurred(),
                                describe_for_counting);
        return;
    }
    attempt_keep(span);
    if (worked && !span->written_in && !unpickling_fails(span) && count_hit(span))
        span_discard(span);
    else
        close_listed(span);
}

PyObject *import_close(struct span *span, PyObject *result)
{
    struct import_detail *detail = DETAIL(span);
    detail->result = result;
    /* Outside any import, nothing else may be written for a long time. */
    if (RARELY(!span->parent) && (detail->fingerprint || !result))
        span->flush_at_close = true;
    (detail->fingerprint ? close_counted : close_listed)(span);
    return result;
}

/* The repeat whose span is put off. */
static _Thread_local struct {
    struct import import;
    struct span *parent;
    uint64_t fingerprint;
} repeat;

static void open_repeat_now(void)
{
    set_detail(span_open_untimed(repeat.parent, &import_kind, repeat.import.site), &repeat.import,
               repeat.fingerprint);
}

INLINED uint64_t import_open_repeat(const struct import *import, struct span *parent)
{
    uint64_t fingerprint = fingerprint_of(import, parent);
    if (!hits_seem_known(fingerprint) || attempt_is_drafted())
        return 0;
    repeat.import = *import;
    repeat.parent = parent;
    repeat.fingerprint = fingerprint;
    span_put_off(import->site, open_repeat_now);
    return fingerprint;
}

INLINED PyObject *import_close_repeat(struct frame *site, uint64_t fingerprint, PyObject *result)
{
    if (span_cancel(site)) {
        if (result && hits_count_quickly(fingerprint))
            return result;
        open_repeat_now();
    }
    struct span *span = span_current();
    return span_is(span, &import_kind) && span->anchor == site ? import_close(span, result)
                                                               : result;
}
