#include "hook/compat/internals.h"

#include "hook/compat/bindings.h"

#if PYTHON(11)
#define NATIVE(frame) ((_PyInterpreterFrame *)(frame))
#else
#define NATIVE(frame) ((PyFrameObject *)(frame))
#define SWAP ROT_TWO
#endif

bool frame_binds_globals(struct frame *frame)
{
    return NATIVE(frame)->f_locals == frame_globals(frame) &&
           PyDict_CheckExact(frame_globals(frame));
}

/* None of these instructions has inline caches, and no code ends with one. */
bool frame_next_store(struct frame *frame, struct store *store)
{
    PyObject *names = frame_code(frame)->co_names;
    Py_ssize_t argument = 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    for (const uint8_t *at = (const uint8_t *)store->position + 2;; at += 2) {
        argument |= at[1];
        switch (at[0]) {
#if PYTHON(11) && !PYTHON(12)
        case EXTENDED_ARG_QUICK:
#endif
        case EXTENDED_ARG:
            argument <<= 8;
            continue;
        case STORE_NAME:
        case STORE_GLOBAL:
            store->position = (uintptr_t)at;
            store->name = PyTuple_GET_ITEM(names, argument);
            return true;
        case IMPORT_FROM:
        case SWAP:
        case POP_TOP:
            break;
        default:
            return false;
        }
        argument = 0;
    }
}

const wchar_t *interpreter_run_module(void)
{
    return PyInterpreterState_Get()->config.run_module;
}
