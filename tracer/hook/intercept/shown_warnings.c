/* The program's warnings, which often name the cause of a later failure. Python calls this function
 * only for one that its filters let through, so an ignored warning costs nothing. */
#include "hook/intercept/hooks.h"
#include "hook/peek.h"
#include "trace/write/private_text.h"

enum {
    MOST_WARNINGS = 20
};

/* These two are guarded by the writer's lock. */
static unsigned counted_in, count;

static void record(PyObject *details)
{
    OWNED warning = peek_attribute(details, NAME("message"));
    OWNED file = peek_attribute(details, NAME("filename"));
    OWNED line = peek_attribute(details, NAME("lineno"));
    /* A warning alone is no reason for a forked child to get a file. */
    if (!warning || !PyExceptionInstance_Check(warning) || !recorder_has_file())
        return;
    OWNED message = peek_item(((PyBaseExceptionObject *)warning)->args, 0);
    struct track_clock *track;
    struct writer *writer = span_acquire_inside(span_current(), &track);
    if (!writer)
        return;
    if (counted_in != recorder_generation())
        count = 0;
    counted_in = recorder_generation();
    if (count < MOST_WARNINGS) {
        count++;
        int overflow;
        writer_metadata(writer, METADATA_WARNING, track, writer_now_ns());
        writer_text(writer, KEY_ERROR, peek_type_name(warning));
        private_text_write(writer, KEY_MESSAGE, redact_message, peek_text(message));
        writer_text(writer, KEY_FILE, peek_text(file));
        if (line && PyLong_CheckExact(line))
            writer_integer(writer, KEY_LINE, PyLong_AsLongAndOverflow(line, &overflow));
        writer_done(writer);
    }
    recorder_release();
}

static PyObject *on_show_warning(const struct call *call)
{
    record(call_argument(call, 0, TEXT("msg")));
    return call_through(call);
}

HOOK(show_warning, on_show_warning, "warnings", "_showwarnmsg", .optional = true);
