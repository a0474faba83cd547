/* Patches functions in place, and calls them at their usual recursion cost. */
#include "hook/compat/internals.h"

#if PY_MINOR_VERSION == 11
/* 3.11 inlines a call whenever the callee's type is exactly `function`, whatever its vectorcall
 * pointer says. So a patched function becomes an instance of this subtype, in place. */

static PyObject *claim_to_be_function(PyObject *Py_UNUSED(self), void *Py_UNUSED(closure))
{
    return Py_NewRef(&PyFunction_Type);
}

/* The interpreter asserts that what it runs is exactly a function, so a plain copy runs instead.
 * It is kept in the slot for annotations, to live and die with the function, and has those. */
#define PLAIN_COPY(function) (((PyFunctionObject *)(function))->func_annotations)

static PyObject *get_annotations(PyObject *self, void *Py_UNUSED(closure))
{
    return PyObject_GetAttrString(PLAIN_COPY(self), "__annotations__");
}

static int set_annotations(PyObject *self, PyObject *value, void *Py_UNUSED(closure))
{
    return PyObject_SetAttrString(PLAIN_COPY(self), "__annotations__", value);
}

static void follow(PyObject **field, PyObject *value)
{
    if (*field != value)
        Py_XSETREF(*field, Py_XNewRef(value));
}

/* The program may have assigned to these since the last call. */
static PyObject *current_plain_copy(PyFunctionObject *function)
{
    PyFunctionObject *copy = (PyFunctionObject *)PLAIN_COPY(function);
    follow(&copy->func_code, function->func_code);
    follow(&copy->func_defaults, function->func_defaults);
    follow(&copy->func_kwdefaults, function->func_kwdefaults);
    follow(&copy->func_module, function->func_module);
    follow(&copy->func_dict, function->func_dict);
    return Py_NewRef(copy);
}

static bool is_found_by_name(PyFunctionObject *function)
{
    OWNED found = dict_item(PyImport_GetModuleDict(), function->func_module);
    OWNED names = PyUnicode_Split(function->func_qualname, NAME("."), -1);
    for (Py_ssize_t i = 0; found && i < peek_length(names); i++)
        Py_SETREF(found, PyObject_GetAttr(found, PyList_GET_ITEM(names, i)));
    PyErr_Clear();
    return found == (PyObject *)function;
}

/* Picklers choose by exact type. What has no name to go by, dill saves by value, so it is handed
 * the plain copy: max() of one item is that item. */
static PyObject *reduce(PyObject *self, PyObject *Py_UNUSED(ignored))
{
    PyFunctionObject *function = (PyFunctionObject *)self;
    if (is_found_by_name(function))
        return Py_NewRef(function->func_qualname);
    return Py_BuildValue("O((N))", PyDict_GetItemString(PyEval_GetBuiltins(), "max"),
                         current_plain_copy(function));
}

static PyObject *copy_as_itself(PyObject *self, PyObject *Py_UNUSED(arguments))
{
    return Py_NewRef(self);
}

static PyTypeObject patched_type = {
    .ob_base = {.ob_base = {.ob_refcnt = 1}},
    .tp_name = "function",
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_getset = (PyGetSetDef[]){{"__class__", claim_to_be_function, NULL, NULL, NULL},
                                 {"__annotations__", get_annotations, set_annotations, NULL, NULL},
                                 {0}},
    .tp_methods = (PyMethodDef[]){{"__reduce__", reduce, METH_NOARGS, NULL},
                                  {"__copy__", copy_as_itself, METH_VARARGS, NULL},
                                  {"__deepcopy__", copy_as_itself, METH_VARARGS, NULL},
                                  {0}},
};

static bool ready_patched_type(void)
{
    if (PyType_HasFeature(&patched_type, Py_TPFLAGS_READY))
        return true;
    patched_type.tp_base = &PyFunction_Type;
    /* The subtype's own __doc__ would hide each function's. */
    if (PyType_Ready(&patched_type) == 0 &&
        PyDict_DelItemString(patched_type.tp_dict, "__doc__") == 0)
        return true;
    PyErr_Clear();
    return false;
}

static bool attach_plain_copy(PyFunctionObject *function)
{
    PyFunctionObject *copy = (PyFunctionObject *)PyFunction_NewWithQualName(
        function->func_code, function->func_globals, function->func_qualname);
    if (!copy) {
        PyErr_Clear();
        return false;
    }
    Py_SETREF(copy->func_builtins, Py_NewRef(function->func_builtins));
    copy->func_closure = Py_XNewRef(function->func_closure);
    copy->func_annotations = function->func_annotations;
    PLAIN_COPY(function) = (PyObject *)copy;
    return true;
}
#endif

bool is_python_function(PyObject *object)
{
    /* The only subtype that there can be is ours. */
    return PyFunction_Check(object) || Py_TYPE(object)->tp_base == &PyFunction_Type;
}

static void set_vectorcall(PyObject *function, vectorcallfunc entry)
{
#if PYTHON(12)
    PyFunction_SetVectorcall((PyFunctionObject *)function, entry);
#else
    ((PyFunctionObject *)function)->vectorcall = entry;
#endif
}

void function_patch(PyObject *function, vectorcallfunc entry)
{
#if PY_MINOR_VERSION == 11
    if (!ready_patched_type() || !attach_plain_copy((PyFunctionObject *)function))
        return;
    Py_SET_TYPE(function, &patched_type);
#endif
    set_vectorcall(function, entry);
}

void function_restore(PyObject *function, vectorcallfunc original)
{
#if PY_MINOR_VERSION == 11
    OWNED copy = Py_IS_TYPE(function, &patched_type) ? PLAIN_COPY(function) : NULL;
    if (copy)
        PLAIN_COPY(function) = Py_XNewRef(((PyFunctionObject *)copy)->func_annotations);
    Py_SET_TYPE(function, &PyFunction_Type);
#endif
    set_vectorcall(function, original);
}

PyObject *function_call(vectorcallfunc original, PyObject *function, PyObject *const *args,
                        size_t nargsf, PyObject *kwnames)
{
#if PY_MINOR_VERSION == 11
    /* Another thread may have restored it since the hook began. */
    bool plain = !Py_IS_TYPE(function, &patched_type) || !PLAIN_COPY(function);
    OWNED runs = plain ? Py_NewRef(function) : current_plain_copy((PyFunctionObject *)function);
    return original(runs, args, nargsf, kwnames);
#elif PY_MINOR_VERSION == 12 || PY_MINOR_VERSION == 13
    /* These versions count entries into the evaluator, which an inlined call would not make. */
    enum {
        EVALUATOR_UNITS = 3
    };
    PyThreadState *state = thread_state();
    state->c_recursion_remaining += EVALUATOR_UNITS;
    PyObject *result = original(function, args, nargsf, kwnames);
    state->c_recursion_remaining -= EVALUATOR_UNITS;
    return result;
#else
    return original(function, args, nargsf, kwnames);
#endif
}

#if PY_MINOR_VERSION == 11
#define RECURSION_LEFT recursion_remaining
#define IS_SPECIALISING_CALL(opcode) ((opcode) == CALL_ADAPTIVE)
#elif PY_MINOR_VERSION == 12 || PY_MINOR_VERSION == 13
#define RECURSION_LEFT c_recursion_remaining
#define IS_SPECIALISING_CALL(opcode) ((opcode) == CALL)
#endif

PyObject *builtin_call(vectorcallfunc original, PyObject *builtin, PyObject *const *args,
                       size_t nargsf, PyObject *kwnames)
{
#ifdef RECURSION_LEFT
    /* A specialised call site counts no level for these, and the vectorcall counts one. */
    bool may_specialise =
        nargsf & PY_VECTORCALL_ARGUMENTS_OFFSET && PyCFunction_GET_FLAGS(builtin) & METH_FASTCALL;
    struct frame *frame = may_specialise ? frame_current() : NULL;
    if (frame && IS_SPECIALISING_CALL(frame_opcode(frame))) {
        PyThreadState *state = thread_state();
        state->RECURSION_LEFT++;
        PyObject *result = original(builtin, args, nargsf, kwnames);
        state->RECURSION_LEFT--;
        return result;
    }
#endif
    return original(builtin, args, nargsf, kwnames);
}

static PyObject *call_with_tuple(PyObject *callable, PyObject *const *args, size_t nargsf,
                                 PyObject *kwnames)
{
    return _PyObject_MakeTpCall(thread_state(), callable, args, PyVectorcall_NARGS(nargsf),
                                kwnames);
}

vectorcallfunc builtin_entry(PyCFunctionObject *builtin)
{
    return builtin->vectorcall ? builtin->vectorcall : call_with_tuple;
}
