/* Runs its argument as the module `application`, the way uWSGI loads a file. */
#include <Python.h>

int main(int count, char **arguments)
{
    Py_Initialize();
    Py_XDECREF(PyImport_ImportModule("keyword"));
    usleep(20000);
    PyObject *code = Py_CompileString(arguments[count - 1], "app.wsgi", Py_file_input);
    PyObject *module = code ? PyImport_ExecCodeModuleEx("application", code, "app.wsgi") : NULL;
    if (!module)
        PyErr_Print();
    PyInterpreterState *interpreter = PyInterpreterState_Get();
    if (_PyInterpreterState_GetEvalFrameFunc(interpreter) != _PyEval_EvalFrameDefault)
        return 2;
    Py_XDECREF(code);
    Py_XDECREF(module);
    return Py_FinalizeEx() != 0 || !module;
}
