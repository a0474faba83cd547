#include "hook/spans/failure.h"

#include "hook/peek.h"
#include "trace/write/private_text.h"

void failure_write_type(struct writer *writer, struct span *Py_UNUSED(span), struct failure failure)
{
    if (RARELY(failure.type))
        writer_text(writer, KEY_ERROR, peek_type_name(failure.type));
}

static void write_message(struct writer *writer, PyObject *message)
{
    private_text_write(writer, KEY_MESSAGE, redact_message, peek_text(message));
}

static bool is_instance(PyObject *value, PyObject *type)
{
    return value && PyObject_TypeCheck(value, (PyTypeObject *)type);
}

static bool has_at(PyObject *string, unsigned start, const char *words)
{
    struct text text = peek_text(string);
    for (unsigned i = 0; words[i]; i++)
        if (start + i >= text.length || PyUnicode_READ_CHAR(string, start + i) != (Py_UCS4)words[i])
            return false;
    return true;
}

static bool starts_with(PyObject *string, const char *prefix)
{
    return has_at(string, 0, prefix);
}

static void write_place(struct writer *writer, PyObject *traceback)
{
    for (PyTracebackObject *entry = failure_entry(traceback); entry; entry = entry->tb_next) {
        OWNED code = (PyObject *)PyFrame_GetCode(entry->tb_frame);
        PyObject *file = ((PyCodeObject *)code)->co_filename;
        if (!starts_with(file, "<frozen importlib") &&
            !peek_equals(file, TEXT("<frozen zipimport>"))) {
            writer_text(writer, KEY_ERROR_PATH, peek_text(file));
            writer_integer(writer, KEY_ERROR_LINE,
                           PyCode_Addr2Line((PyCodeObject *)code, entry->tb_lasti));
            return;
        }
    }
}

/* These are the interpreter's own words for a name that a module lacks. */
static void write_message_about_module(struct writer *writer, PyObject *value)
{
    OWNED message = is_instance(value, PyExc_AttributeError)
                        ? peek_item(((PyBaseExceptionObject *)value)->args, 0)
                        : Py_XNewRef(value);
    if (starts_with(message, "module '") ||
        starts_with(message, "partially initialized module '") ||
        starts_with(message, "cannot access submodule '"))
        write_message(writer, message);
}

/* These are Cython's own words, after the name of a type that does not fit the extension. */
static void write_message_about_type(struct writer *writer, PyObject *value)
{
    OWNED message = is_instance(value, PyExc_ValueError)
                        ? peek_item(((PyBaseExceptionObject *)value)->args, 0)
                        : Py_XNewRef(value);
    unsigned end = 0, length = peek_text(message).length;
    while (end < length && PyUnicode_READ_CHAR(message, end) != ' ')
        end++;
    if (has_at(message, end, " size changed, may indicate binary incompatibility"))
        write_message(writer, message);
}

static bool is_from_popen(struct failure failure)
{
    PyTracebackObject *entry = failure_entry(failure.traceback);
    OWNED code = entry ? (PyObject *)PyFrame_GetCode(entry->tb_frame) : NULL;
    return code && peek_equals(((PyCodeObject *)code)->co_name, TEXT("_execute_child"));
}

/* subprocess puts a whole command in its exceptions: as the first argument of TimeoutExpired, and
 * as the name of the file that it could not run. */
static void write_any_message(struct writer *writer, struct failure failure, PyObject *message)
{
    OWNED command = peek_attribute(failure.value, NAME("cmd"));
    if (command == message)
        private_text_write(writer, KEY_MESSAGE, redact_program, peek_text(command));
    else if (is_from_popen(failure))
        private_text_write(writer, KEY_MESSAGE, redact_failed_command, peek_text(message));
    else
        write_message(writer, message);
}

void failure_write(struct writer *writer, struct failure failure)
{
    failure_write_with_message(writer, failure, NULL);
}

void failure_write_with_message(struct writer *writer, struct failure failure, PyObject *message)
{
    failure_write_type(writer, NULL, failure);
    if (is_instance(failure.value, PyExc_ImportError)) {
        PyImportErrorObject *error = (PyImportErrorObject *)failure.value;
        write_message(writer, error->msg);
        writer_text(writer, KEY_ERROR_NAME, peek_text(error->name));
        writer_text(writer, KEY_ERROR_PATH, peek_text(error->path));
    } else if (is_instance(failure.value, PyExc_SyntaxError)) {
        PySyntaxErrorObject *error = (PySyntaxErrorObject *)failure.value;
        write_message(writer, error->msg);
        writer_text(writer, KEY_ERROR_PATH, peek_text(error->filename));
        int overflow;
        if (error->lineno && PyLong_CheckExact(error->lineno))
            writer_integer(writer, KEY_ERROR_LINE,
                           PyLong_AsLongAndOverflow(error->lineno, &overflow));
    } else if (failure.type == PyExc_ImportError || failure.type == PyExc_ModuleNotFoundError) {
        /* Before 3.12, an exception raised from C is only its message until something looks. */
        write_message(writer, failure.value);
    } else {
        if (message)
            write_any_message(writer, failure, message);
        else if (failure.type == PyExc_AttributeError)
            write_message_about_module(writer, failure.value);
        else if (failure.type == PyExc_ValueError)
            write_message_about_type(writer, failure.value);
        write_place(writer, failure.traceback);
    }
}
