/* What the lookup of a tripwire means, and the event that records it. */
#include "hook/recorder.h"
#include "hook/spans/module_span.h"
#include "hook/uses/tripwire.h"

/* Uses belong to no thread's timeline. */
static struct track_clock use_track = {.id = 2U * FIRST_SYNTHETIC_TRACK - 1};

struct use {
    struct span *running; /* a module's span, or NULL */
    struct site site;
    uint64_t feeds;
};

static void finish_event(struct writer *writer, const struct use *use)
{
    writer_text(writer, KEY_FILE, use->site.file);
    if (use->site.line > 0)
        writer_integer(writer, KEY_LINE, use->site.line);
    if (use->running)
        writer_text(writer, KEY_DURING, use->running->name);
    if (use->feeds)
        writer_integer(writer, KEY_FEEDS, (int64_t)use->feeds);
    writer_done(writer);
}

static bool write_use(struct tripwire *tripwire, const struct binding *bindings, bool as_submodule,
                      struct frame *frame, struct use use)
{
    struct writer *writer = recorder_acquire();
    if (!writer)
        return false;
    /* An extension that initialises has no frame of its own. */
    use.site = use.running && module_is_native(use.running) &&
                       frame_is_named(frame, TEXT("_call_with_frames_removed"))
                   ? module_as_site(use.running)
                   : site_of_frame(frame, use.running ? module_line_cursor(use.running) : NULL);
    for (const struct binding *binding = bindings; binding; binding = binding->also) {
        writer_metadata(writer, METADATA_USE, &use_track, writer_now_ns());
        writer_integer(writer, KEY_BINDING, (int64_t)binding->number);
        writer_text(writer, KEY_NAME, peek_text(tripwire->name));
        finish_event(writer, &use);
    }
    if (as_submodule) {
        writer_metadata(writer, METADATA_USE, &use_track, writer_now_ns());
        writer_text(writer, KEY_MODULE, peek_text(tripwire->submodule));
        finish_event(writer, &use);
    }
    /* Outside any import, nothing else may be written before the process is killed. */
    if (!use.running)
        writer_flush(writer);
    site_release(&use.site);
    recorder_release();
    return true;
}

/* The watched name that this `from` import is about to store, or 0. */
static uint64_t binding_being_fed(struct frame *frame)
{
    struct store store = {.position = frame_position(frame)};
    if (!frame_binds_globals(frame) || !frame_next_store(frame, &store))
        return 0;
    OWNED target = (PyObject *)tripwire_find(frame_globals(frame), store.name);
    const struct binding *latest = target ? ((struct tripwire *)target)->latest : NULL;
    return latest && latest->store == store.position ? latest->number : 0;
}

/* A use while some other module runs may be deferred with that module, so it settles nothing. */
static void on_read(struct tripwire *tripwire, struct frame *frame, enum access access)
{
    const struct binding *bindings = tripwire->current;
    /* The import graph already has what a `from` import takes of submodules. */
    bool as_submodule = tripwire->holds_submodule && access == ACCESS_READ;
    if (!bindings && !as_submodule)
        return;
    struct span *span = span_current();
    struct use use = {.running = span ? span->module : NULL};
    uint64_t during = use.running ? use.running->start_ns : 0;
    if (during && during == tripwire->recorded_during)
        return;
    if (frame_is_named(frame, TEXT("_handle_fromlist")) ||
        frame_is_named(frame, TEXT("_find_and_load_unlocked")))
        return;
    SET_EXCEPTION_ASIDE(pending);
    use.feeds = access == ACCESS_IMPORT_FROM ? binding_being_fed(frame) : 0;
    if (!write_use(tripwire, bindings, as_submodule, frame, use) || use.feeds)
        return;
    tripwire->recorded_during = during;
    bool is_settled = !during || (bindings && bindings->body == during);
    if (!is_settled || tripwire->latest != bindings || as_submodule != tripwire->holds_submodule)
        return;
    tripwire->armed = false;
    /* Only a frame vouches that the dict is still alive. The lookup in progress starts again. */
    if (frame_globals(frame) == tripwire->home)
        dict_swap_key(frame_globals(frame), (PyObject *)tripwire, tripwire->name);
}

static void on_bind(struct tripwire *tripwire, struct frame *frame)
{
    struct binding *latest = tripwire->latest;
    bool by_import = latest && latest->store == frame_position(frame);
    tripwire->current = by_import ? latest : NULL;
    if (!by_import)
        tripwire->holds_submodule = false;
    tripwire->recorded_during = 0;
}

/* Something came between an import and its store, so the name must not seem bound. Its statement
 * can no longer be watched, and counts as used. */
static void give_up_place(struct tripwire *tripwire, PyObject *dict, struct frame *frame)
{
    SET_EXCEPTION_ASIDE(pending);
    tripwire->armed = false;
    if (frame)
        write_use(tripwire, tripwire->latest, false, frame, (struct use){0});
    if (PyDict_DelItem(dict, (PyObject *)tripwire) < 0)
        PyErr_Clear();
}

bool tripwire_on_lookup(struct tripwire *tripwire)
{
    struct frame *frame = frame_current();
    enum access access = frame ? frame_access(frame) : ACCESS_NO_READ;
    bool binds = access == ACCESS_BIND && frame_globals(frame) == tripwire->home;
    OWNED reserved_in =
        tripwire->reserved_in ? atomic_exchange(&tripwire->reserved_in, NULL) : NULL;
    if (reserved_in && !binds) {
        give_up_place(tripwire, reserved_in, frame);
        return false;
    }
    if (binds)
        on_bind(tripwire, frame);
    else if (!recorder_is_on())
        tripwire->armed = false;
    else if (access == ACCESS_READ && tripwire->spec_of)
        cached_import_on_read(tripwire, frame);
    else if (access == ACCESS_READ || access == ACCESS_IMPORT_FROM)
        on_read(tripwire, frame, access);
    return true;
}
