/* hook/spans/failure.h for Python 2.7. There an exception stays a type and its arguments until a
 * handler takes it, and making the instance could run the program's code. */
#include "hook2/failure.h"

#include "hook/spans/failure.h"
#include "trace/write/private_text.h"

/* The message of the latest search that found nothing, and the module. */
static PyObject *absence_message, *absent_module;

static bool is_a(PyObject *type, PyObject *base)
{
    return type && PyType_Check(type) &&
           PyType_IsSubtype((PyTypeObject *)type, (PyTypeObject *)base);
}

static PyObject *argument_of(struct failure failure, Py_ssize_t index)
{
    PyObject *value = failure.value;
    if (value && is_a((PyObject *)Py_TYPE(value), PyExc_BaseException))
        value = ((PyBaseExceptionObject *)value)->args;
    return value && PyTuple_Check(value) ? peek_item(value, index)
           : index                       ? NULL
                                         : Py_XNewRef(value);
}

static bool starts_with(PyObject *string, const char *prefix)
{
    return string && PyString_Check(string) &&
           strncmp(PyString_AS_STRING(string), prefix, strlen(prefix)) == 0;
}

bool failure_is_absence(struct failure failure)
{
    return failure.type == PyExc_ImportError && !failure.traceback &&
           starts_with(failure.value, "No module named ");
}

bool failure_is_syntax(struct failure failure)
{
    return is_a(failure.type, PyExc_SyntaxError);
}

PyObject *failure_syntax_file(struct failure failure)
{
    OWNED place = argument_of(failure, 1);
    return peek_item(place, 0);
}

void failure_note_absent(struct failure failure, PyObject *module)
{
    if (!failure_is_absence(failure))
        return;
    Py_XDECREF(absence_message);
    Py_XDECREF(absent_module);
    absence_message = Py_NewRef(failure.value);
    absent_module = Py_NewRef(module);
}

void failure_write_type(struct writer *writer, struct span *Py_UNUSED(span), struct failure failure)
{
    writer_text(writer, KEY_ERROR, peek_type_name(failure.type));
}

static void write_syntax_place(struct writer *writer, struct failure failure)
{
    OWNED place = argument_of(failure, 1);
    OWNED file = peek_item(place, 0);
    OWNED line = peek_item(place, 1);
    writer_text(writer, KEY_ERROR_PATH, peek_text(file));
    if (line && PyInt_Check(line))
        writer_integer(writer, KEY_ERROR_LINE, PyInt_AS_LONG(line));
}

static void write_failure(struct writer *writer, struct failure failure, bool with_any_message)
{
    failure_write_type(writer, NULL, failure);
    OWNED message = argument_of(failure, 0);
    bool is_import_error = is_a(failure.type, PyExc_ImportError);
    if (with_any_message || is_import_error || failure_is_syntax(failure) ||
        (failure.type == PyExc_AttributeError && starts_with(message, "'module' object has no ")))
        private_text_write(writer, KEY_MESSAGE, redact_message, peek_text(message));
    const PyTracebackObject *entry = failure_entry(failure.traceback);
    if (is_import_error) {
        if (message && message == absence_message)
            writer_text(writer, KEY_ERROR_NAME, peek_text(absent_module));
    } else if (failure_is_syntax(failure)) {
        write_syntax_place(writer, failure);
    } else if (entry) {
        writer_text(writer, KEY_ERROR_PATH, peek_text(entry->tb_frame->f_code->co_filename));
        writer_integer(writer, KEY_ERROR_LINE, entry->tb_lineno);
    }
}

void failure_write(struct writer *writer, struct failure failure)
{
    write_failure(writer, failure, false);
}

void failure_write_uncaught(struct writer *writer, struct failure failure)
{
    write_failure(writer, failure, true);
}
