#include "hook/intercept/unpickling.h"

#include "hook/intercept/hooks.h"
#include "hook/spans/import_span.h"

typedef void (*any_function)(void);
typedef PyObject *(*fast_function)(PyObject *, PyObject *const *, Py_ssize_t);

static _Atomic any_function stock;

static void expect(PyObject *const *args, Py_ssize_t count)
{
    if (count == 2 && recorder_is_on())
        import_expect_unpickling(args[0], args[1]);
}

static PyObject *find_class(PyObject *self, PyObject *const *args, Py_ssize_t count)
{
    expect(args, count);
    return ((fast_function)stock)(self, args, count);
}

static PyObject *find_class_as_method(PyObject *self, PyTypeObject *class, PyObject *const *args,
                                      size_t count, PyObject *kwnames)
{
    expect(args, (Py_ssize_t)count);
    return ((PyCMethod)stock)(self, class, args, count, kwnames);
}

/* Every call reads the method's definition, which all interpreters share. */
void unpickling_install(PyObject *namespace)
{
    OWNED class = stock ? NULL : dict_item(namespace, NAME("Unpickler"));
    PyObject *method = class && PyType_Check(class)
                           ? _PyType_Lookup((PyTypeObject *)class, NAME("find_class"))
                           : NULL;
    if (!method || !Py_IS_TYPE(method, &PyMethodDescr_Type))
        return;
    PyMethodDef *definition = ((PyMethodDescrObject *)method)->d_method;
    int flags = definition->ml_flags;
    any_function none = NULL;
    any_function ours = flags == METH_FASTCALL ? (any_function)find_class
                        : flags & METH_METHOD  ? (any_function)find_class_as_method
                                               : NULL;
    if (ours && atomic_compare_exchange_strong(&stock, &none, (any_function)definition->ml_meth))
        definition->ml_meth = (PyCFunction)ours;
}

static PyObject *on_find_class_in_python(const struct call *call)
{
    import_expect_unpickling(call_argument(call, 1, TEXT("module")),
                             call_argument(call, 2, TEXT("name")));
    return call_through(call);
}

HOOK(find_class_in_python, on_find_class_in_python, "pickle", "_Unpickler.find_class",
     .optional = true);
