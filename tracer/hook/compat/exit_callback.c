#include "hook/compat/internals.h"

#include "hook/compat/exit_callback.h"

static void (*on_exit_callback)(void);
static bool registered;

static bool in_main_interpreter(void)
{
    return PyInterpreterState_Get() == PyInterpreterState_Main();
}

static PyModuleDef *atexit_definition(void)
{
    const struct _inittab *entry = PyImport_Inittab;
    while (entry->name && strcmp(entry->name, "atexit") != 0)
        entry++;
    return entry->name ? (PyModuleDef *)entry->initfunc() : NULL;
}

#if PYTHON(10)
static PyCFunction stock_count, stock_clear;

static PyMethodDef *atexit_method(const char *name)
{
    PyModuleDef *definition = atexit_definition();
    PyMethodDef *method = definition ? definition->m_methods : NULL;
    while (method && method->ml_name && strcmp(method->ml_name, name) != 0)
        method++;
    return method && method->ml_name ? method : NULL;
}

static PyObject *run(PyObject *Py_UNUSED(self), PyObject *Py_UNUSED(ignored))
{
    registered = false;
    on_exit_callback();
    Py_RETURN_NONE;
}

static PyObject *count_without_ours(PyObject *module, PyObject *ignored)
{
    OWNED count = stock_count(module, ignored);
    return count
               ? PyLong_FromSsize_t(PyLong_AsSsize_t(count) - (registered && in_main_interpreter()))
               : NULL;
}

static PyObject *clear_all_but_ours(PyObject *module, PyObject *ignored)
{
    PyObject *result = stock_clear(module, ignored);
    if (result && registered && in_main_interpreter()) {
        registered = false;
        exit_callback_register(on_exit_callback);
    }
    return result;
}

static void replace(const char *name, PyCFunction *stock, PyCFunction ours)
{
    PyMethodDef *method = *stock ? NULL : atexit_method(name);
    if (method && method->ml_flags == METH_NOARGS) {
        *stock = method->ml_meth;
        method->ml_meth = ours;
    }
}

void exit_callback_register(void (*callback)(void))
{
    static PyMethodDef definition = {"importtrace", run, METH_NOARGS, NULL};
    PyMethodDef *method = !registered && in_main_interpreter() ? atexit_method("register") : NULL;
    if (!method)
        return;
    on_exit_callback = callback;
    replace("_ncallbacks", &stock_count, count_without_ours);
    replace("_clear", &stock_clear, clear_all_but_ours);
    OWNED register_ = PyCFunction_New(method, NULL);
    OWNED ours = register_ ? PyCFunction_New(&definition, NULL) : NULL;
    OWNED result = ours ? PyObject_CallOneArg(register_, ours) : NULL;
    registered = result != NULL;
    PyErr_Clear();
}
#else
/* The interpreter has one exit function, which atexit sets each time that it loads. */
static void (*next_function)(PyObject *module);
static int (*stock_exec)(PyObject *module);

static void run(PyObject *module)
{
    if (next_function)
        next_function(module);
    PyErr_Clear();
    registered = false;
    on_exit_callback();
}

static void chain(void)
{
    PyInterpreterState *interpreter = PyInterpreterState_Get();
    if (interpreter->pyexitfunc != run)
        next_function = interpreter->pyexitfunc;
    interpreter->pyexitfunc = run;
}

static int exec_and_chain(PyObject *module)
{
    int result = stock_exec(module);
    if (registered && in_main_interpreter())
        chain();
    return result;
}

void exit_callback_register(void (*callback)(void))
{
    if (registered || !in_main_interpreter())
        return;
    on_exit_callback = callback;
    registered = true;
    chain();
    PyModuleDef *definition = stock_exec ? NULL : atexit_definition();
    PyModuleDef_Slot *slot = definition ? definition->m_slots : NULL;
    if (slot && slot->slot == Py_mod_exec) {
        stock_exec = slot->value;
        slot->value = exec_and_chain;
    }
}
#endif
