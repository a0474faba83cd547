#define Py_BUILD_CORE_MODULE 1
#include "hook/compat.h"

#include <pthread.h>

#define PYTHON(minor) (PY_MINOR_VERSION >= (minor))

#if PYTHON(14)
#include <internal/pycore_interpframe.h>
#elif PYTHON(11)
#include <internal/pycore_frame.h>
#else
#include <frameobject.h>
#endif
#include <internal/pycore_call.h>
#include <internal/pycore_interp.h>
#if PYTHON(15)
#include <internal/pycore_lazyimportobject.h>
#include <internal/pycore_tstate.h>
#endif
#include <opcode.h>

#include "hook/peek.h"

#if PYTHON(13)
#define thread_state PyThreadState_GetUnchecked
#else
#define thread_state _PyThreadState_UncheckedGet
#endif

#if PYTHON(11)
#define NATIVE(frame) ((_PyInterpreterFrame *)(frame))

static struct frame *first_complete(_PyInterpreterFrame *frame)
{
    while (frame && _PyFrame_IsIncomplete(frame))
        frame = frame->previous;
    return (struct frame *)frame;
}
#else
#define NATIVE(frame) ((PyFrameObject *)(frame))
#endif

INLINED struct frame *frame_current(void)
{
#if PYTHON(13)
    return first_complete(thread_state()->current_frame);
#elif PYTHON(11)
    return first_complete(thread_state()->cframe->current_frame);
#else
    return (struct frame *)thread_state()->frame;
#endif
}

INLINED struct frame *frame_caller(struct frame *frame)
{
#if PYTHON(11)
    return frame ? first_complete(NATIVE(frame)->previous) : NULL;
#else
    return frame ? (struct frame *)NATIVE(frame)->f_back : NULL;
#endif
}

PyCodeObject *frame_code(struct frame *frame)
{
#if PYTHON(13)
    return _PyFrame_GetCode(NATIVE(frame));
#else
    return NATIVE(frame)->f_code;
#endif
}

PyObject *frame_globals(struct frame *frame)
{
    return NATIVE(frame)->f_globals;
}

static const uint8_t *instruction_of(struct frame *frame)
{
#if PYTHON(13)
    return (const uint8_t *)NATIVE(frame)->instr_ptr;
#elif PYTHON(11)
    return (const uint8_t *)NATIVE(frame)->prev_instr;
#else
    int index = NATIVE(frame)->f_lasti < 0 ? 0 : NATIVE(frame)->f_lasti;
    const uint8_t *at = (const uint8_t *)PyBytes_AS_STRING(frame_code(frame)->co_code) + 2 * index;
    while (*at == EXTENDED_ARG)
        at += 2;
    return at;
#endif
}

uintptr_t frame_position(struct frame *frame)
{
    return (uintptr_t)instruction_of(frame);
}

bool frame_runs_import_statement(struct frame *frame)
{
    return *instruction_of(frame) == IMPORT_NAME;
}

int frame_line(struct frame *frame, struct line_bookmark *bookmark)
{
    PyCodeObject *code = frame_code(frame);
#if PYTHON(11)
    int offset = 2 * _PyInterpreterFrame_LASTI(NATIVE(frame));
#else
    int offset = 2 * NATIVE(frame)->f_lasti;
#endif
    if (!bookmark || offset < 0)
        return PyCode_Addr2Line(code, offset);
    if (*bookmark->table != code->co_linetable || bookmark->first_line != code->co_firstlineno ||
        offset < bookmark->range.ar_start) {
        const char *table = PyBytes_AS_STRING(code->co_linetable);
        const void *end = table + PyBytes_GET_SIZE(code->co_linetable);
        Py_XSETREF(*bookmark->table, Py_NewRef(code->co_linetable));
        bookmark->first_line = code->co_firstlineno;
        bookmark->range =
            (PyCodeAddressRange){.ar_start = -1,
                                 .ar_line = -1,
                                 .opaque = {code->co_firstlineno, (const void *)table, end}};
    }
    return _PyCode_CheckLineNumber(offset, &bookmark->range);
}

INLINED bool frame_is_named(struct frame *frame, struct text name)
{
    return frame && peek_equals(frame_code(frame)->co_name, name);
}

INLINED PyObject *frame_local(struct frame *frame, struct text name)
{
    if (!frame)
        return NULL;
#if PYTHON(11)
    PyObject *names = frame_code(frame)->co_localsplusnames;
#else
    PyObject *names = frame_code(frame)->co_varnames;
#endif
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++) {
        PyObject *each = PyTuple_GET_ITEM(names, i);
        if (PyUnicode_GET_LENGTH(each) != name.length || !peek_equals(each, name))
            continue;
#if PYTHON(14)
        _PyStackRef local = NATIVE(frame)->localsplus[i];
        return PyStackRef_IsNull(local) ? NULL : PyStackRef_AsPyObjectBorrow(local);
#elif PYTHON(11)
        return NATIVE(frame)->localsplus[i];
#else
        return NATIVE(frame)->f_localsplus[i];
#endif
    }
    return NULL;
}

#if PY_MINOR_VERSION == 11
/* 3.11 inlines a call whenever the callee's type is exactly `function`, whatever its vectorcall
 * pointer says. So a diverted function becomes an instance of this subtype, in place. */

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

static PyTypeObject diverted_type = {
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

static bool ready_diverted_type(void)
{
    if (PyType_HasFeature(&diverted_type, Py_TPFLAGS_READY))
        return true;
    diverted_type.tp_base = &PyFunction_Type;
    /* The subtype's own __doc__ would hide each function's. */
    if (PyType_Ready(&diverted_type) == 0 &&
        PyDict_DelItemString(diverted_type.tp_dict, "__doc__") == 0)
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
    return PyObject_TypeCheck(object, &PyFunction_Type);
}

static void set_vectorcall(PyObject *function, vectorcallfunc entry)
{
#if PYTHON(12)
    PyFunction_SetVectorcall((PyFunctionObject *)function, entry);
#else
    ((PyFunctionObject *)function)->vectorcall = entry;
#endif
}

void function_divert(PyObject *function, vectorcallfunc entry)
{
#if PY_MINOR_VERSION == 11
    if (!ready_diverted_type() || !attach_plain_copy((PyFunctionObject *)function))
        return;
    Py_SET_TYPE(function, &diverted_type);
#endif
    set_vectorcall(function, entry);
}

void function_restore(PyObject *function, vectorcallfunc original)
{
#if PY_MINOR_VERSION == 11
    OWNED copy = Py_IS_TYPE(function, &diverted_type) ? PLAIN_COPY(function) : NULL;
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
    bool plain = !Py_IS_TYPE(function, &diverted_type) || !PLAIN_COPY(function);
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
    struct frame *frame = frame_current();
    if (nargsf & PY_VECTORCALL_ARGUMENTS_OFFSET && PyCFunction_GET_FLAGS(builtin) & METH_FASTCALL &&
        frame && IS_SPECIALISING_CALL(*instruction_of(frame))) {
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

static PyObject **compiled_import_slot(void)
{
#if PYTHON(12)
    return &thread_state()->interp->imports.import_func;
#else
    return &thread_state()->interp->import_func;
#endif
}

static bool is_builtin_named(PyObject *function, const char *name)
{
    OWNED builtins = peek_module("builtins");
    return function && PyCFunction_CheckExact(function) &&
           PyCFunction_GET_SELF(function) == builtins &&
           strcmp(((PyCFunctionObject *)function)->m_ml->ml_name, name) == 0;
}

static PyObject *keep_import_argument(PyObject *kept, PyObject *Py_UNUSED(ignored))
{
    PyCell_Set(kept, frame_local(frame_current(), TEXT("import_")));
    Py_RETURN_NONE;
}

/* Borrowed. If the program has replaced it, importlib is still passed the interpreter's own, for
 * instance to go through a fromlist. So one that is empty takes a look as it is being read. */
static PyObject *own_import_function(void)
{
    static PyMethodDef definition = {"importtrace", keep_import_argument, METH_NOARGS, NULL};
    OWNED builtins = peek_module("builtins");
    OWNED public = dict_item(peek_namespace(builtins), NAME("__import__"));
    if (is_builtin_named(public, "__import__"))
        return public;
    OWNED package = peek_module("encodings");
    OWNED kept = package ? PyCell_New(NULL) : NULL;
    OWNED next = kept ? PyCFunction_New(&definition, kept) : NULL;
    OWNED fromlist = next ? PyCallIter_New(next, Py_None) : NULL;
    if (fromlist)
        Py_XDECREF(PyImport_ImportModuleLevel("encodings", NULL, NULL, fromlist, 0));
    PyErr_Clear();
    return kept && is_builtin_named(PyCell_GET(kept), "__import__") ? PyCell_GET(kept) : NULL;
}

static ptrdiff_t import_index;

/* A patch release may move the interpreter's fields, so the slot is found by what it holds. */
static PyObject **import_slot(void)
{
    enum {
        SLOTS_OF_DRIFT = 512
    };
    PyObject **first = (PyObject **)thread_state()->interp, **compiled = compiled_import_slot();
    PyObject *function = import_index ? NULL : own_import_function();
    if (function && *compiled == function)
        import_index = compiled - first;
    for (PyObject **slot = first; function && !import_index && slot < compiled + SLOTS_OF_DRIFT;
         slot++)
        if (*slot == function)
            import_index = slot - first;
    return import_index ? first + import_index : NULL;
}

/* __import__ lies after the collector's fields. */
static bool layout_is_as_compiled(void)
{
    return (PyObject **)thread_state()->interp + import_index == compiled_import_slot();
}

PyObject **interpreter_shortcut_slot(const char *name)
{
    PyObject **slot = import_slot();
    if (slot && strcmp(name, "__lazy_import__") == 0)
        slot = PYTHON(15) ? slot + 1 : NULL;
    return slot && is_builtin_named(*slot, name) ? slot : NULL;
}

PyObject **interpreter_gc_callbacks_slot(void)
{
    return layout_is_as_compiled() ? &thread_state()->interp->gc.callbacks : NULL;
}

bool interpreter_is_collecting(void)
{
    return thread_state()->interp->gc.collecting;
}

bool collector_pause(void)
{
    return !PYTHON(12) && PyGC_Disable();
}

void collector_resume(bool was_enabled)
{
    if (was_enabled)
        PyGC_Enable();
}

bool interpreter_is_free_threaded(void)
{
#ifdef Py_GIL_DISABLED
    return true;
#else
    return false;
#endif
}

bool interpreter_audits_new_threads(void)
{
    return PYTHON(12);
}

bool interpreter_has_function(const char *name)
{
    if (strcmp(name, "__lazy_import__") == 0)
        return PYTHON(15);
    return strcmp(name, "_load_backward_compatible") != 0 || !PYTHON(15);
}

#if PYTHON(15)
static void (*on_hashed)(PyObject *placeholder);
/* Where a thread state keeps the set of placeholders that it is reifying. That depends on whether
 * the interpreter was built with a JIT, which its headers do not tell. */
static ptrdiff_t reifying_index;

static bool set_holds(PyObject *set, const void *object)
{
    for (Py_ssize_t i = 0; set && i <= ((PySetObject *)set)->mask; i++)
        if (((PySetObject *)set)->table[i].key == object)
            return true;
    return false;
}

bool placeholder_is_reifying(const void *placeholder)
{
    return set_holds(((PyObject **)thread_state())[reifying_index], placeholder);
}

static int look_for_set(PyObject *object, void *placeholder)
{
    enum {
        MOST_SLOTS = sizeof(_PyThreadStateImpl) / sizeof(PyObject *) + 16
    };
    if (!PySet_CheckExact(object) || !set_holds(object, placeholder))
        return 1;
    for (ptrdiff_t i = 0; !reifying_index && i < MOST_SLOTS; i++)
        if (((PyObject **)thread_state())[i] == object)
            reifying_index = i;
    return 0;
}

static PyObject *import_nothing(PyObject *builtins, PyObject *Py_UNUSED(arguments))
{
    PyUnstable_GC_VisitObjects(look_for_set, PyDict_GetItemString(builtins, "placeholder"));
    Py_RETURN_NONE;
}

/* Reifies a placeholder of our own, whose __import__ looks for the set that then holds it. */
static void find_reifying_set(void)
{
    static PyMethodDef definition = {"importtrace", import_nothing, METH_VARARGS, NULL};
    OWNED builtins = PyDict_New();
    OWNED import = builtins ? PyCFunction_New(&definition, builtins) : NULL;
    OWNED placeholder = import ? _PyLazyImport_New(NULL, builtins, NAME("<none>"), NULL) : NULL;
    if (placeholder && PyDict_SetItemString(builtins, "__import__", import) == 0 &&
        PyDict_SetItemString(builtins, "placeholder", placeholder) == 0)
        Py_XDECREF(PyObject_CallMethod(placeholder, "resolve", NULL));
    PyErr_Clear();
    if (builtins)
        PyDict_Clear(builtins);
}

static Py_hash_t hash_placeholder(PyObject *placeholder)
{
    on_hashed(placeholder);
    return PyObject_GenericHash(placeholder);
}

bool placeholders_watch(void (*callback)(PyObject *placeholder))
{
    if (!reifying_index)
        find_reifying_set();
    on_hashed = callback;
    if (reifying_index)
        PyLazyImport_Type.tp_hash = hash_placeholder;
    return reifying_index;
}

struct placeholder_parts {
    PyObject *source, *name;
    bool has_fromlist;
};

static int sort_part(PyObject *part, void *context)
{
    struct placeholder_parts *parts = context;
    if (PyLazyImport_CheckExact(part))
        parts->source = part;
    else if (PyUnicode_Check(part) && !parts->name)
        parts->name = part;
    else if (PyUnicode_Check(part) || (PyTuple_Check(part) && PyTuple_GET_SIZE(part)))
        parts->has_fromlist = true;
    return 0;
}

/* Its fields are private, but the collector is shown them. One for an attribute refers to the one
 * for its module. */
PyObject *placeholder_module(PyObject *placeholder, bool *is_plain)
{
    for (*is_plain = true;; *is_plain = false) {
        struct placeholder_parts parts = {0};
        Py_TYPE(placeholder)->tp_traverse(placeholder, sort_part, &parts);
        if (!parts.source) {
            *is_plain &= !parts.has_fromlist;
            return parts.name;
        }
        placeholder = parts.source;
    }
}
#else
bool placeholders_watch(void (*callback)(PyObject *placeholder))
{
    (void)callback;
    return true;
}

bool placeholder_is_reifying(const void *Py_UNUSED(placeholder))
{
    return false;
}

PyObject *placeholder_module(PyObject *Py_UNUSED(placeholder), bool *is_plain)
{
    *is_plain = false;
    return NULL;
}
#endif

PyObject *identifier_string(struct identifier *identifier)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* 3.15 offers nothing in its place */
    return _PyUnicode_FromId(&identifier->id);
#pragma GCC diagnostic pop
}

PyObject *dict_item(PyObject *dict, PyObject *key)
{
    PyObject *value = NULL;
    if (!dict || !key || !PyDict_Check(dict))
        return NULL;
#if PYTHON(13)
    if (PyDict_GetItemRef(dict, key, &value) < 0)
        PyErr_Clear();
#else
    value = Py_XNewRef(PyDict_GetItemWithError(dict, key));
    if (!value)
        PyErr_Clear();
#endif
    return value;
}

PyObject *list_item(PyObject *list, Py_ssize_t index)
{
    if (index >= PyList_GET_SIZE(list))
        return NULL;
#if PYTHON(13)
    PyObject *item = PyList_GetItemRef(list, index);
    if (!item)
        PyErr_Clear();
    return item;
#else
    return Py_NewRef(PyList_GET_ITEM(list, index));
#endif
}

#if PYTHON(13)
static PyMutex trace_mutex;
#define lock_mutex PyMutex_Lock
#define unlock_mutex PyMutex_Unlock
#else
static pthread_mutex_t trace_mutex = PTHREAD_MUTEX_INITIALIZER;
#define lock_mutex pthread_mutex_lock
#define unlock_mutex pthread_mutex_unlock
#endif

void trace_mutex_lock(void)
{
    lock_mutex(&trace_mutex);
}

void trace_mutex_unlock(void)
{
    unlock_mutex(&trace_mutex);
}

void trace_mutex_reset(void)
{
    memset(&trace_mutex, 0, sizeof trace_mutex);
}

PyModuleDef_Slot module_slots[] = {
#if PYTHON(12)
    {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
#endif
#if PYTHON(13)
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, NULL},
};
