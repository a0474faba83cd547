#include "hook/mark.h"

#include "hook/recorder.h"
#include "hook/spans/spans.h"

PyObject *mark_record(PyObject *Py_UNUSED(module), PyObject *name)
{
    if (!PyUnicode_Check(name))
        return PyErr_Format(PyExc_TypeError, "the name of a mark must be a str, not %s",
                            Py_TYPE(name)->tp_name);
    struct track_clock *track;
    struct writer *writer = recorder_is_on() ? span_acquire_inside(span_current(), &track) : NULL;
    if (writer) {
        writer_event(writer, 'i', CATEGORY_MARK, peek_text(name), track, writer_now_ns(), 0);
        writer_done(writer);
        /* A server may never write again, and is read while it runs. */
        writer_flush(writer);
        recorder_release();
    }
    Py_RETURN_NONE;
}
