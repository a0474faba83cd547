/* A callback in gc.callbacks would be there for the program to see. Instead the collector is lent
 * a private list during imports: our callback, which then mirrors the program's after itself. */
#include "hook/collections.h"

#include "hook/peek.h"
#include "hook/recorder.h"
#include "hook/spans.h"

#define STATE_KEY "importtrace.collections"

struct watch {
    PyObject **slot;
    PyObject *public_list, *private_list;
    int imports, hiders;
    atomic_flag busy;
};

struct collection {
    long generation, collected;
};

static void write_collection(struct writer *writer, struct span *span,
                             struct failure Py_UNUSED(failure))
{
    const struct collection *collection = SPAN_DETAIL(struct collection, span);
    writer_integer(writer, KEY_GENERATION, collection->generation);
    writer_integer(writer, KEY_COLLECTED, collection->collected);
}

static const struct span_kind collection_kind = {CATEGORY_GC, .write_outcome = write_collection};

static long number_in(PyObject *info, PyObject *key)
{
    OWNED number = dict_item(info, key);
    return number ? PyLong_AsLong(number) : 0;
}

static PyObject *on_collection(PyObject *Py_UNUSED(self), PyObject *const *args, Py_ssize_t count)
{
    struct watch *watch = interpreter_data(STATE_KEY);
    if (!watch || count != 2)
        Py_RETURN_NONE;
    if (PyList_SetSlice(watch->private_list, 1, PY_SSIZE_T_MAX, watch->public_list) < 0)
        PyErr_Clear();

    struct span *top = span_current();
    if (peek_equals(args[0], TEXT("start")) && top && recorder_is_on()) {
        struct span *span = span_open(top, &collection_kind, TEXT("gc"));
        *SPAN_DETAIL(struct collection, span) = (struct collection){0};
    } else if (top && top->kind == &collection_kind) {
        *SPAN_DETAIL(struct collection, top) = (struct collection){
            number_in(args[1], NAME("generation")), number_in(args[1], NAME("collected"))};
        span_close(top);
    }
    Py_RETURN_NONE;
}

static void free_watch(PyObject *capsule)
{
    struct watch *watch = PyCapsule_GetPointer(capsule, NULL);
    Py_XDECREF(watch->public_list);
    Py_XDECREF(watch->private_list);
    free(watch);
}

void collections_install(void)
{
    static PyMethodDef definition = {"importtrace", (PyCFunction)(void (*)(void))on_collection,
                                     METH_FASTCALL, NULL};
    PyObject **slot = interpreter_gc_callbacks_slot();
    if (!slot || interpreter_data(STATE_KEY))
        return;
    /* Before 3.12 the list is made when the gc module first loads. */
    if (!*slot)
        *slot = PyList_New(0);
    OWNED ours = *slot ? Py_BuildValue("[N]", PyCFunction_New(&definition, NULL)) : NULL;
    struct watch *watch = ours ? interpreter_add_data(STATE_KEY, sizeof *watch, free_watch) : NULL;
    if (watch)
        *watch = (struct watch){
            .slot = slot, .public_list = Py_NewRef(*slot), .private_list = Py_NewRef(ours)};
    PyErr_Clear();
}

void collections_adjust(int imports, int hiders)
{
    SET_EXCEPTION_ASIDE(pending);
    struct watch *watch = interpreter_data(STATE_KEY);
    if (watch) {
        spin_lock(&watch->busy);
        watch->imports += imports;
        watch->hiders += hiders;
        /* A collection walks the list by index: changing lists then would repeat a callback. */
        PyObject *wanted =
            watch->imports > 0 && !watch->hiders ? watch->private_list : watch->public_list;
        if (*watch->slot != wanted && (hiders > 0 || !interpreter_is_collecting()))
            Py_XSETREF(*watch->slot, Py_NewRef(wanted));
        atomic_flag_clear(&watch->busy);
    }
}
