/* hook/ending.h for Python 2.7. */
#include "hook/ending.h"

#include "hook/callers.h"
#include "hook/process_name.h"
#include "hook/recorder.h"
#include "hook/registered.h"
#include "hook/spans/failure.h"
#include "hook2/failure.h"

#include <opcode.h>

/* Consoles and test runners set sys.last_value too, but they catch the exception. A script that
 * does not compile has no traceback. */
static bool reached_the_top(struct failure failure)
{
    if (!is_something(failure.traceback))
        return failure_is_syntax(failure) && !Py_InteractiveFlag && !PySys_GetObject("ps1");
    if (!PyTraceBack_Check(failure.traceback))
        return false;
    const PyTracebackObject *entry = (PyTracebackObject *)failure.traceback;
    const PyFrameObject *frame = entry->tb_frame;
    uint8_t last = (uint8_t)PyString_AS_STRING(frame->f_code->co_code)[Py_MAX(frame->f_lasti, 0)];
    return !frame->f_back && !(frame->f_code->co_flags & CO_GENERATOR) && !PySys_GetObject("ps1") &&
           (frame->f_lasti == entry->tb_lasti || last == END_FINALLY || last == RAISE_VARARGS);
}

void ending_look_for_uncaught(void)
{
    static const void *recorded;
    struct failure failure = {PySys_GetObject("last_type"), PySys_GetObject("last_value"),
                              PySys_GetObject("last_traceback")};
    if (!is_something(failure.value) || failure.value == recorded || !reached_the_top(failure))
        return;
    recorded = failure.value;
    struct track_clock *track;
    struct writer *writer = span_acquire_inside(span_current(), &track);
    if (!writer)
        return;
    writer_metadata(writer, METADATA_UNCAUGHT, track, writer_now_ns());
    failure_write_uncaught(writer, (struct failure){failure.type, failure.value,
                                                    failure_innermost_entry(failure.traceback)});
    callers_write_traceback(writer, failure.traceback);
    writer_done(writer);
    writer_flush(writer);
    recorder_release();
}

void ending_record(void)
{
    if (!recorder_is_on())
        return;
    ending_look_for_uncaught();
    if (!recorder_has_file())
        return;
    registered_look_at_all(span_current());
    struct writer *writer = recorder_acquire();
    if (writer) {
        process_name_write(writer, recorder_generation());
        recorder_release();
    }
}
