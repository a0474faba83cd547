/* A callback in gc.callbacks would be there for the program to see. Instead the collector is given
 * a private list during imports: our callback, which then mirrors the program's after itself. */
#include "hook/intercept/gc.h"

#include "hook/peek.h"
#include "hook/recorder.h"
#include "hook/spans/spans.h"

#define STATE_KEY "importtrace.collections"

struct gc_state {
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
    struct gc_state *state = interpreter_data(STATE_KEY);
    if (!state || count != 2)
        Py_RETURN_NONE;
    if (PyList_SetSlice(state->private_list, 1, PY_SSIZE_T_MAX, state->public_list) < 0)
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

static void free_state(PyObject *capsule)
{
    struct gc_state *state = PyCapsule_GetPointer(capsule, NULL);
    Py_XDECREF(state->public_list);
    Py_XDECREF(state->private_list);
    free(state);
}

void gc_spans_install(void)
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
    struct gc_state *state =
        ours ? interpreter_add_data(STATE_KEY, sizeof *state, free_state) : NULL;
    if (state)
        *state = (struct gc_state){
            .slot = slot, .public_list = Py_NewRef(*slot), .private_list = Py_NewRef(ours)};
    PyErr_Clear();
}

void gc_spans_adjust(int imports, int hiders)
{
    SET_EXCEPTION_ASIDE(pending);
    struct gc_state *state = interpreter_data(STATE_KEY);
    if (state) {
        spin_lock(&state->busy);
        state->imports += imports;
        state->hiders += hiders;
        /* A collection walks the list by index: changing lists then would repeat a callback. */
        PyObject *wanted =
            state->imports > 0 && !state->hiders ? state->private_list : state->public_list;
        if (*state->slot != wanted && (hiders > 0 || !interpreter_is_collecting()))
            Py_XSETREF(*state->slot, Py_NewRef(wanted));
        atomic_flag_clear(&state->busy);
    }
}
