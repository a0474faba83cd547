#include "hook/ending.h"

#include "hook/callers.h"
#include "hook/fatal_exception.h"
#include "hook/intercept/hooks.h"
#include "hook/process_name.h"
#include "hook/recorder.h"
#include "hook/registered.h"
#include "hook/spans/failure.h"
#include "hook/sub_interpreters.h"
#include "hook/uses/uses.h"

static const void *recorded;

static bool is_plain_data(PyObject *object)
{
    return !object || object == Py_None || PyUnicode_CheckExact(object) ||
           PyLong_CheckExact(object) || PyFloat_CheckExact(object) || PyBytes_CheckExact(object);
}

static bool prints_like(PyObject *exception, PyObject *type)
{
    return Py_TYPE(exception)->tp_str == ((PyTypeObject *)type)->tp_str;
}

/* Whether str() of it would run none of the program's code. */
static bool is_safe_to_print(PyObject *exception)
{
    PyObject *args = ((PyBaseExceptionObject *)exception)->args;
    for (Py_ssize_t i = 0; i < peek_length(args); i++)
        if (!is_plain_data(PyTuple_GET_ITEM(args, i)))
            return false;
    if (prints_like(exception, PyExc_OSError) &&
        PyObject_TypeCheck(exception, (PyTypeObject *)PyExc_OSError)) {
        const PyOSErrorObject *error = (PyOSErrorObject *)exception;
        return is_plain_data(error->myerrno) && is_plain_data(error->strerror) &&
               is_plain_data(error->filename) && is_plain_data(error->filename2);
    }
    return prints_like(exception, PyExc_BaseException) || prints_like(exception, PyExc_KeyError) ||
           Py_IS_TYPE(exception, (PyTypeObject *)PyExc_UnicodeDecodeError) ||
           Py_IS_TYPE(exception, (PyTypeObject *)PyExc_UnicodeEncodeError);
}

static PyObject *message_of(PyObject *exception)
{
    PyObject *message = is_safe_to_print(exception)
                            ? PyObject_Str(exception)
                            : peek_item(((PyBaseExceptionObject *)exception)->args, 0);
    PyErr_Clear();
    return message;
}

static void record(enum metadata_kind kind, PyObject *exception, PyObject *traceback)
{
    if (!exception || !PyExceptionInstance_Check(exception))
        return;
    OWNED message = message_of(exception);
    struct track_clock *track;
    struct writer *writer = span_acquire_inside(span_current(), &track);
    if (!writer)
        return;
    writer_metadata(writer, kind, track, writer_now_ns());
    failure_write_with_message(writer,
                               (struct failure){(PyObject *)Py_TYPE(exception), exception,
                                                failure_innermost_entry(traceback)},
                               message);
    callers_write_traceback(writer, traceback);
    writer_done(writer);
    writer_flush(writer);
    recorder_release();
}

void ending_record_uncaught(PyObject *exception, PyObject *traceback)
{
    recorded = exception;
    record(METADATA_UNCAUGHT, exception, traceback);
}

/* threading's own excepthook, which has a tuple of the type, value, traceback and thread. */
static PyObject *on_thread_exception(const struct call *call)
{
    PyObject *arguments = call_argument(call, 0, TEXT("args"));
    if (arguments && PyTuple_Check(arguments) && PyTuple_GET_SIZE(arguments) > 2 &&
        PyTuple_GET_ITEM(arguments, 0) != PyExc_SystemExit)
        record(METADATA_REPORTED, PyTuple_GET_ITEM(arguments, 1), PyTuple_GET_ITEM(arguments, 2));
    return call_through(call);
}

HOOK(thread_exception, on_thread_exception, "_thread", "_excepthook", .optional = true);

/* The interpreter keeps it in sys before it calls sys.excepthook, whatever that has become. */
void ending_look_for_uncaught(void)
{
    OWNED exception = Py_XNewRef(PySys_GetObject("last_value"));
    OWNED traceback = Py_XNewRef(PySys_GetObject("last_traceback"));
    if (exception && exception != recorded && exception_was_fatal(exception, traceback))
        ending_record_uncaught(exception, traceback);
}

/* Consoles and test runners leave in sys the exception that they have shown. */
static void record_last_exception(void)
{
    ending_look_for_uncaught();
    OWNED exception = Py_XNewRef(PySys_GetObject("last_value"));
    OWNED traceback = Py_XNewRef(PySys_GetObject("last_traceback"));
    if (exception && exception != recorded &&
        PyObject_TypeCheck(exception, (PyTypeObject *)PyExc_ImportError)) {
        recorded = exception;
        record(METADATA_REPORTED, exception, traceback);
    }
}

void ending_record(void)
{
    if (!recorder_is_on())
        return;
    record_last_exception();
    uses_record_all(END_EXIT);
    if (!recorder_has_file())
        return;
    sub_interpreters_note_untraced();
    registered_look_at_all(span_current());
    struct writer *writer = recorder_acquire();
    if (writer) {
        process_name_write(writer, recorder_generation());
        recorder_release();
    }
}
