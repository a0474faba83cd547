#include "hook2/hooks.h"

struct hook *all_hooks;

/* A built-in function is not told which one it is, so each hook has an entry point of its own. */
#define EIGHT(X, tens)                                                                             \
    X(tens##0) X(tens##1) X(tens##2) X(tens##3) X(tens##4) X(tens##5) X(tens##6) X(tens##7)
#define SLOTS(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) EIGHT(X, 04)
#define AS_ENTRY(slot)                                                                             \
    static PyObject *entry_##slot(PyObject *Py_UNUSED(self), PyObject *given, PyObject *keywords)  \
    {                                                                                              \
        return enter(slot, given, keywords);                                                       \
    }
#define AS_ADDRESS(slot) entry_##slot,

static PyObject *enter(size_t slot, PyObject *given, PyObject *keywords);
SLOTS(AS_ENTRY)
static const PyCFunctionWithKeywords entries[] = {SLOTS(AS_ADDRESS)};
static struct hook *hooks[Py_ARRAY_LENGTH(entries)];
static size_t hook_count;

static PyObject *enter(size_t slot, PyObject *given, PyObject *keywords)
{
    const struct hook *hook = hooks[slot];
    int flags = hook->definition.ml_flags;
    if (!(flags & METH_KEYWORDS))
        keywords = NULL;
    /* A sub-interpreter has the same functions, and sys.modules is gone at the very end. */
    if (PyInterpreterState_Get() != main_interpreter || !main_interpreter->modules)
        return call_through(&(struct call){.hook = hook, .callable = given, .kwnames = keywords});
    if (flags & METH_VARARGS)
        return hook->entry(given, ((PyTupleObject *)given)->ob_item, (size_t)Py_SIZE(given),
                           keywords);
    return hook->entry(given, &given, given != NULL, keywords);
}

PyObject *call_through(const struct call *call)
{
    const PyMethodDef *stock = call->hook->stock_definition;
    if (!(stock->ml_flags & METH_KEYWORDS))
        return stock->ml_meth(NULL, call->callable);
    return ((PyCFunctionWithKeywords)(void (*)(void))stock->ml_meth)(NULL, call->callable,
                                                                     call->kwnames);
}

PyObject *call_and_close(const struct call *call, struct span *span)
{
    PyObject *result = call_through(call);
    span_close(span);
    return result;
}

PyObject *call_argument(const struct call *call, Py_ssize_t position, struct text keyword)
{
    if (position < (Py_ssize_t)call->nargsf)
        return call->args[position];
    return call->kwnames ? PyDict_GetItemString(call->kwnames, keyword.data) : NULL;
}

bool hooks_is_set(const struct hook *hook, PyObject *function)
{
    return PyCFunction_Check(function) &&
           ((PyCFunctionObject *)function)->m_ml == &hook->definition;
}

/* Anything of another kind or name is the program's own replacement, and is left alone. */
static void install(struct hook *hook, PyObject *namespace)
{
    PyObject *function = namespace ? PyDict_GetItemString(namespace, hook->path) : NULL;
    if (!function || !PyCFunction_Check(function))
        return;
    PyCFunctionObject *builtin = (PyCFunctionObject *)function;
    if (builtin->m_self || strcmp(builtin->m_ml->ml_name, hook->path) != 0)
        return;
    if (!hook->stock_definition && hook_count < Py_ARRAY_LENGTH(entries)) {
        hook->stock_definition = builtin->m_ml;
        hook->definition = *builtin->m_ml;
        hook->definition.ml_meth = (PyCFunction)(void (*)(void))entries[hook_count];
        hooks[hook_count++] = hook;
    }
    if (builtin->m_ml == hook->stock_definition)
        builtin->m_ml = &hook->definition;
}

void hooks_install_all(void)
{
    for (struct hook *hook = all_hooks; hook; hook = hook->next) {
        OWNED module = peek_module(hook->module);
        install(hook, peek_namespace(module));
    }
}

void hooks_install_in(PyObject *name, PyObject *namespace)
{
    /* The other modules with hooks are loaded before the recorder is. */
    if (!peek_equals(name, TEXT("imp")))
        return;
    for (struct hook *hook = all_hooks; hook; hook = hook->next)
        if (peek_equals(name, text_from_string(hook->module)))
            install(hook, namespace);
}
