#include "hook/fatal_exception.h"

#include "hook/peek.h"

#include <frameobject.h>
#include <opcode.h>

/* Whether the frame stopped where the exception reached it, or where a handler passed it on. */
static bool ended_its_frame(const PyTracebackObject *entry, PyObject *code)
{
    OWNED position = PyObject_GetAttr((PyObject *)entry->tb_frame, NAME("f_lasti"));
    OWNED bytes = position ? PyObject_GetAttr(code, NAME("co_code")) : NULL;
    long at = bytes ? PyLong_AsLong(position) : -1;
    PyErr_Clear();
    if (at < 0 || at + 1 >= PyBytes_GET_SIZE(bytes))
        return false;
    const uint8_t *last = (const uint8_t *)PyBytes_AS_STRING(bytes) + at;
    return at == entry->tb_lasti || last[0] == RERAISE || (last[0] == RAISE_VARARGS && !last[1]);
}

/* Consoles and test runners set sys.last_value too, but they catch the exception. */
static bool reached_the_top(PyObject *traceback)
{
    if (!traceback || !PyTraceBack_Check(traceback))
        return false;
    PyFrameObject *frame = ((PyTracebackObject *)traceback)->tb_frame;
    OWNED caller = (PyObject *)PyFrame_GetBack(frame);
    OWNED code = (PyObject *)PyFrame_GetCode(frame);
    PyErr_Clear();
    return !caller && ended_its_frame((PyTracebackObject *)traceback, code) &&
           !(((PyCodeObject *)code)->co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR));
}

/* Tells a script that did not compile from a line that a console refused. */
static bool main_has_run(void)
{
    OWNED module = peek_module("__main__");
    OWNED names = peek_namespace(module) ? PyDict_Keys(peek_namespace(module)) : NULL;
    PyErr_Clear();
    for (Py_ssize_t i = 0; i < peek_length(names); i++) {
        PyObject *name = PyList_GET_ITEM(names, i);
        if (!peek_text(name).length || PyUnicode_READ_CHAR(name, 0) != '_')
            return true;
    }
    return false;
}

bool exception_was_fatal(PyObject *exception, PyObject *traceback)
{
    bool never_compiled = traceback == Py_None &&
                          PyObject_TypeCheck(exception, (PyTypeObject *)PyExc_SyntaxError) &&
                          !main_has_run();
    return never_compiled || reached_the_top(traceback);
}
