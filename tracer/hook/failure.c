#include "hook/failure.h"

#include "hook/peek.h"

void failure_write_type(struct writer *writer, struct span *Py_UNUSED(span), struct failure failure)
{
    writer_text(writer, "error", peek_type_name(failure.type));
}

static bool is_instance(PyObject *value, PyObject *type)
{
    return value && PyObject_TypeCheck(value, (PyTypeObject *)type);
}

void failure_write(struct writer *writer, struct failure failure)
{
    failure_write_type(writer, NULL, failure);
    if (is_instance(failure.value, PyExc_ImportError)) {
        PyImportErrorObject *error = (PyImportErrorObject *)failure.value;
        writer_text(writer, "message", peek_text(error->msg));
        writer_text(writer, "error_name", peek_text(error->name));
        writer_text(writer, "error_path", peek_text(error->path));
    } else if (is_instance(failure.value, PyExc_SyntaxError)) {
        PySyntaxErrorObject *error = (PySyntaxErrorObject *)failure.value;
        writer_text(writer, "message", peek_text(error->msg));
        writer_text(writer, "error_path", peek_text(error->filename));
        int overflow;
        if (error->lineno && PyLong_CheckExact(error->lineno))
            writer_integer(writer, "error_line",
                           PyLong_AsLongAndOverflow(error->lineno, &overflow));
    } else if (failure.type == PyExc_ImportError || failure.type == PyExc_ModuleNotFoundError) {
        /* Before 3.12, an exception raised from C is only its message until something looks. */
        writer_text(writer, "message", peek_text(failure.value));
    }
}
