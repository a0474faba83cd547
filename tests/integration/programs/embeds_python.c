/* Runs each argument in an interpreter of its own, with a built-in module named `host`. */
#include <Python.h>

static PyModuleDef_Slot slots[] = {
#ifdef Py_GIL_DISABLED
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, NULL},
};

static PyModuleDef host = {PyModuleDef_HEAD_INIT, .m_name = "host", .m_slots = slots};

static PyObject *init_host(void)
{
    return PyModuleDef_Init(&host);
}

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        PyImport_AppendInittab("host", init_host);
        Py_Initialize();
        PyObject *imported_from_c = PyImport_ImportModule("colorsys");
        if (!imported_from_c || PyRun_SimpleString(arguments[i]) != 0)
            return 1;
        Py_DECREF(imported_from_c);
        if (Py_FinalizeEx() != 0)
            return 1;
    }
    return 0;
}
