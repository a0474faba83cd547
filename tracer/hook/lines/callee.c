#include "hook/lines/callee.h"

static void add(struct callee_name *name, const char *part)
{
    if (name->length && name->length < sizeof name->bytes)
        name->bytes[name->length++] = '.';
    size_t length = strnlen(part, sizeof name->bytes - name->length);
    memcpy(name->bytes + name->length, part, length);
    name->length += (unsigned)length;
}

static void add_string(struct callee_name *name, PyObject *string)
{
    if (!is_string(string) || (!name->length && peek_equals(string, TEXT("builtins"))))
        return;
    const char *part = PyUnicode_AsUTF8(string);
    if (!part)
        PyErr_Clear();
    add(name, part ? part : "?");
}

static void add_type(struct callee_name *name, PyTypeObject *type)
{
    if (!PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE)) {
        add(name, type->tp_name);
        return;
    }
    OWNED module = dict_item(type->tp_dict, NAME("__module__"));
    add_string(name, module);
    add_string(name, ((PyHeapTypeObject *)type)->ht_qualname);
}

static void add_builtin(struct callee_name *name, const PyCFunctionObject *builtin)
{
    PyObject *self = builtin->m_self;
    if (self && !PyModule_Check(self))
        add_type(name, PyType_Check(self) ? (PyTypeObject *)self : Py_TYPE(self));
    else
        add_string(name, builtin->m_module);
    add(name, builtin->m_ml->ml_name);
}

static void add_code(struct callee_name *name, PyObject *code, PyObject *module,
                     PyObject *qualified)
{
    PyObject *own = ((PyCodeObject *)code)->co_name;
    if (PyUnicode_GET_LENGTH(own) && PyUnicode_READ_CHAR(own, 0) == '<' &&
        !peek_equals(own, TEXT("<lambda>")))
        return;
    add_string(name, module);
    add_string(name, qualified ? qualified : own);
}

static void add_function(struct callee_name *name, PyObject *object)
{
    const PyFunctionObject *function = (PyFunctionObject *)object;
    add_code(name, function->func_code, function->func_module, function->func_qualname);
}

/* Such as a function behind functools.lru_cache. */
static void add_instance(struct callee_name *name, PyObject *instance)
{
    OWNED wrapped = peek_attribute(instance, NAME("__wrapped__"));
    if (wrapped && is_python_function(wrapped)) {
        add_function(name, wrapped);
    } else {
        add_type(name, Py_TYPE(instance));
        add(name, "__call__");
    }
}

void callee_name_of(struct callee_name *name, PyObject *callable, PyObject *globals)
{
    name->length = 0;
    if (PyMethod_Check(callable))
        callable = PyMethod_GET_FUNCTION(callable);
    if (is_python_function(callable)) {
        add_function(name, callable);
    } else if (PyCFunction_Check(callable)) {
        add_builtin(name, (PyCFunctionObject *)callable);
    } else if (PyType_Check(callable)) {
        add_type(name, (PyTypeObject *)callable);
    } else if (Py_IS_TYPE(callable, &PyMethodDescr_Type)) {
        add_type(name, PyDescr_TYPE(callable));
        add_string(name, PyDescr_NAME(callable));
    } else if (globals) {
        OWNED module = dict_item(globals, NAME("__name__"));
        add_code(name, callable, module, NULL);
    } else {
        add_instance(name, callable);
    }
}

void callee_name_of_builder(struct callee_name *name, PyObject *class)
{
    name->length = 0;
    if (class && PyType_Check(class) && !Py_IS_TYPE(class, &PyType_Type))
        add_type(name, Py_TYPE(class));
    else
        add(name, "class statement");
}
