#include "hook/mark.h"

#include "hook/peek.h"
#include "hook/recorder.h"
#include "hook/spans/spans.h"
#include "hook/uses/uses.h"
#include "trace/write/private_text.h"

PyObject *mark_record(PyObject *Py_UNUSED(module), PyObject *name)
{
    if (!PyUnicode_Check(name))
        return PyErr_Format(PyExc_TypeError, "the name of a mark must be a str, not %s",
                            Py_TYPE(name)->tp_name);
    struct track_clock *track;
    struct writer *writer = recorder_is_on() ? span_acquire_inside(span_current(), &track) : NULL;
    if (writer) {
        char *shown = private_text(writer, redact_message, peek_text(name));
        writer_event(writer, 'i', CATEGORY_MARK, text_from_string(shown ?: REDACTED), track,
                     writer_now_ns(), 0);
        free(shown);
        writer_done(writer);
        /* A server may never write again, and is read while it runs. */
        writer_flush(writer);
        recorder_release();
    }
    if (peek_equals(name, text_from_string(MARK_READY)))
        uses_record_all(MARK_READY);
    Py_RETURN_NONE;
}
