#include "hook2/finder_span.h"

#include "hook/recorder.h"

#define CALL(span) SPAN_DETAIL(struct finder_call, span)
#define FINDER(span) ((span)->held[0])
#define ENTRY(span) ((span)->held[1])

PyObject *finder_of_entry(const struct span *span)
{
    OWNED cache = peek_sys(PLACE("path_importer_cache"));
    return dict_item(cache, ENTRY(span));
}

static void start_row(struct writer *writer, struct span *span, struct row_times times)
{
    if (!FINDER(span))
        FINDER(span) = finder_of_entry(span);
    struct text name =
        is_something(FINDER(span)) ? peek_type_name(FINDER(span)) : TEXT("directory");
    rows_finder(writer, times, keyed_text_of(&name), CALL(span)->role,
                keyed_text_of(&span->module->name), peek_keyed(ENTRY(span)));
}

static void write_outcome(struct writer *writer, struct span *span,
                          struct failure Py_UNUSED(failure))
{
    writer_flag(writer, KEY_FOUND, CALL(span)->found);
}

static const struct span_kind finder_kind = {
    CATEGORY_FINDER,
    .start_row = start_row,
    .write_outcome = write_outcome,
};

struct span *finder_open_in(struct span *module, const char *role, PyObject *finder,
                            PyObject *entry)
{
    struct span *span = span_leave_open(module, &finder_kind, NO_TEXT);
    span->is_scope = recorder_settings()->modules_only;
    FINDER(span) = Py_XNewRef(finder);
    ENTRY(span) = Py_XNewRef(entry);
    *CALL(span) = (struct finder_call){.role = role};
    return span;
}

struct finder_call *finder_call_in(struct span *span)
{
    return span_is(span, &finder_kind) ? CALL(span) : NULL;
}

PyObject *finder_entry(const struct span *span)
{
    return ENTRY(span);
}

uint64_t finder_close_as_found(struct span *span)
{
    uint64_t start_ns = span->start_ns;
    CALL(span)->found = true;
    struct writer *writer = span->written_in || span->is_scope ? NULL : span_acquire_before(span);
    if (!writer) {
        span_close(span);
        return writer_now_ns();
    }
    start_row(writer, span, (struct row_times){span_track(span), start_ns, start_ns + 1});
    write_outcome(writer, span, (struct failure){0});
    writer_done(writer);
    recorder_release();
    span_discard(span);
    return start_ns + 2;
}
