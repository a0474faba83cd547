/* Finders belong to the program, so they are never touched. Each call follows something that
 * importlib does, and lasts until the next one or the end of the search. */
#include "hook/intercept/hooks.h"
#include "hook/intercept/locks.h"
#include "hook/peek.h"
#include "hook/spans/attempt.h"
#include "hook/spans/finder_span.h"
#include "hook/spans/module_span.h"

static const struct span_kind meta_path_scope = {.is_scope = true};
static const struct span_kind path_entries_scope = {.is_scope = true};

static bool describe_search(struct span *scope, uint64_t key, struct repeat repeat)
{
    repeat.name = is_string(scope->held[0]) ? peek_text(scope->held[0]) : TEXT("");
    repeat.during = scope->module ? scope->module->name : NO_TEXT;
    repeat.site = site_of_frame(frame_caller(scope->anchor), NULL);
    repeat.search_only = true;
    bool kept = hits_describe(key, repeat);
    site_release(&repeat.site);
    return kept;
}

static struct span *open_search(const struct call *call, struct span *parent)
{
    struct span *scope = span_open(parent, &meta_path_scope, NO_TEXT);
    scope->held[0] = Py_XNewRef(call_argument(call, 0, TEXT("name")));
    return scope;
}

/* The last finder that was asked gave the answer. */
static PyObject *search_meta_path(const struct call *call, struct span *scope)
{
    PyObject *spec = call_through(call);
    struct finder_call *last = finder_call_of(span_inside(scope), FINDER_META);
    if (last) {
        last->found = is_something(spec);
        span_close(span_inside(scope));
    }
    return spec;
}

/* importlib.util.find_spec searches again each time, for a module that is not loaded. */
SELDOM static PyObject *call_as_search(const struct call *call, struct span *parent)
{
    struct span *scope = open_search(call, parent);
    struct frame *site = frame_caller(scope->anchor);
    uint64_t fingerprint = hits_mix(peek_hash(scope->held[0]), site ? frame_position(site) : 0);
    fingerprint = hits_mix(fingerprint, scope->module ? scope->module->start_ns : 0);
    attempt_begin(scope, fingerprint);
    PyObject *spec = search_meta_path(call, scope);
    if (spec && !attempt_has_seen(scope, SAW_LOAD) && span_current() == scope) {
        attempt_close_fruitless(scope, fingerprint, spec == Py_None, describe_search);
    } else {
        attempt_keep(scope);
        span_close(scope);
    }
    return spec;
}

static PyObject *on_find_spec(const struct call *call)
{
    struct span *parent = span_current();
    if (frame_is_named(frame_current(), TEXT("find_spec")) && !attempt_is_drafted() &&
        !recorder_settings()->list_all_hits && !recorder_settings()->modules_only)
        return call_as_search(call, parent);
    struct span *module = NULL;
    if (span_is(parent, &find_and_load_scope) &&
        frame_is_named(frame_current(), TEXT("_find_and_load_unlocked")))
        parent = module = module_open_for_search(parent, call_argument(call, 0, TEXT("name")));
    struct span *scope = open_search(call, parent);
    PyObject *spec = search_meta_path(call, scope);
    span_close(scope);
    if (module && spec == Py_None)
        module_note(module, LOAD_NOT_FOUND);
    return spec;
}

/* _find_spec takes the global import lock for each meta-path finder. */
static PyObject *on_acquire_lock(const struct call *call)
{
    struct span *scope = span_current();
    struct frame *frame = frame_current();
    if (!frame_is_named(frame, TEXT("__enter__")))
        return global_lock_acquire(call, scope);
    struct frame *loop = frame_caller(frame);
    struct finder_call *previous = finder_call_of(scope, FINDER_META);
    if (previous && previous->loop == loop) {
        struct span *span = scope;
        scope = span->parent;
        span_close(span);
    }
    PyObject *result = global_lock_acquire(call, scope);
    PyObject *finder = span_is(scope, &meta_path_scope) ? frame_local(loop, TEXT("finder")) : NULL;
    if (result && finder) {
        struct span *span = finder_open(scope, FINDER_META, finder, scope->held[0], NULL);
        finder_call_of(span, FINDER_META)->loop = loop;
    }
    return result;
}

/* PathFinder._get_spec asks for each entry's finder just before it calls it. */
static PyObject *on_path_importer_cache(const struct call *call)
{
    struct frame *loop = frame_current();
    Py_ssize_t portions = peek_length(frame_local(loop, TEXT("namespace_path")));
    struct span *scope = span_current();
    struct finder_call *previous = finder_call_of(scope, FINDER_ENTRY);
    if (previous && previous->loop == loop) {
        struct span *span = scope;
        scope = span->parent;
        previous->portion = portions > previous->position;
        span_close(span);
    }
    PyObject *finder = call_through(call);
    if (finder && span_is(scope, &path_entries_scope)) {
        struct span *span = finder_open(scope, FINDER_ENTRY, finder, scope->held[0],
                                        call_argument(call, 1, TEXT("path")));
        finder_call_of(span, FINDER_ENTRY)->loop = loop;
        finder_call_of(span, FINDER_ENTRY)->position = portions;
    }
    return finder;
}

static PyObject *on_get_spec(const struct call *call)
{
    struct span *scope = span_open(span_current(), &path_entries_scope, NO_TEXT);
    scope->held[0] = Py_XNewRef(call_argument(call, 1, TEXT("fullname")));
    PyObject *spec = call_through(call);
    struct finder_call *last = spec ? finder_call_of(span_inside(scope), FINDER_ENTRY) : NULL;
    if (last) {
        OWNED loader = peek_attribute(spec, NAME("loader"));
        OWNED portions = peek_attribute(spec, NAME("submodule_search_locations"));
        last->found = loader != Py_None;
        last->portion = !last->found && peek_length(portions) > last->position;
    }
    span_close(scope);
    return spec;
}

HOOK(find_spec, on_find_spec, BOOTSTRAP, "_find_spec");
HOOK(acquire_lock, on_acquire_lock, "_imp", "acquire_lock", .for_finders = true);
HOOK(get_spec, on_get_spec, BOOTSTRAP_EXTERNAL, "PathFinder._get_spec", .for_finders = true);
HOOK(importer_cache, on_path_importer_cache, BOOTSTRAP_EXTERNAL, "PathFinder._path_importer_cache",
     .for_finders = true);
