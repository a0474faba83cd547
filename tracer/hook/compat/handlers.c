#include "hook/compat/internals.h"

#include "hook/compat/handlers.h"

#if PYTHON(14)
#include <internal/pycore_frame.h>
#endif

enum {
    MOST_HANDLERS = 64
};

static bool names_suppression(PyCodeObject *code)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(code->co_names); i++) {
        PyObject *name = PyTuple_GET_ITEM(code->co_names, i);
        if (peek_equals(name, TEXT("suppress")) || peek_equals(name, TEXT("raises")) ||
            peek_equals(name, TEXT("assertRaises")) || peek_equals(name, TEXT("assertRaisesRegex")))
            return true;
    }
    return false;
}

#if PYTHON(11)
#define NATIVE(frame) ((_PyInterpreterFrame *)(frame))

struct frame *frame_of_object(PyFrameObject *object)
{
    return (struct frame *)object->f_frame;
}

/* Six bits a byte, the most significant first. */
static int read_varint(const uint8_t **at, const uint8_t *end)
{
    unsigned value = 0;
    for (bool more = true; more && *at < end; ++*at) {
        value = value << 6 | (**at & 63);
        more = **at & 64;
    }
    return (int)value;
}

/* Both count instructions. -1 if there is none. */
static int handler_of(PyCodeObject *code, int index)
{
    const uint8_t *at = (const uint8_t *)PyBytes_AS_STRING(code->co_exceptiontable);
    const uint8_t *end = at + PyBytes_GET_SIZE(code->co_exceptiontable);
    while (at < end) {
        int start = read_varint(&at, end), length = read_varint(&at, end);
        int handler = read_varint(&at, end);
        read_varint(&at, end); /* its depth */
        if (index - start < length)
            return index >= start ? handler : -1;
    }
    return -1;
}

bool frame_is_guarded(struct frame *frame)
{
    return handler_of(frame_code(frame), _PyInterpreterFrame_LASTI(NATIVE(frame))) >= 0;
}

/* An `except` tests the exception before it does anything else, or drops it at once. */
static bool catches(PyCodeObject *code, const uint8_t *at, const uint8_t *end)
{
    if (end - at < 4 || at[0] != PUSH_EXC_INFO)
        return false;
    if (at[2] == WITH_EXCEPT_START)
        return names_suppression(code);
    for (const uint8_t *next = at + 2; next < end && *next != RERAISE; next += 2) {
        if (*next == CHECK_EXC_MATCH || *next == CHECK_EG_MATCH)
            return true;
        if (*next == POP_TOP || *next == PUSH_EXC_INFO)
            return next == at + 2;
    }
    return false;
}

bool frame_may_catch(struct frame *frame)
{
    PyCodeObject *code = frame_code(frame);
    int index = handler_of(code, _PyInterpreterFrame_LASTI(NATIVE(frame)));
    /* This copy is free of specialisation and instrumentation. */
    OWNED bytes = index < 0 ? NULL : PyCode_GetCode(code);
    if (index >= 0 && !bytes)
        PyErr_Clear();
    for (int left = bytes ? MOST_HANDLERS : 0; left && index >= 0; left--) {
        const uint8_t *start = (const uint8_t *)PyBytes_AS_STRING(bytes);
        if (catches(code, start + 2 * (size_t)index, start + PyBytes_GET_SIZE(bytes)))
            return true;
        index = handler_of(code, index);
    }
    return false;
}
#else
struct frame *frame_of_object(PyFrameObject *object)
{
    return (struct frame *)object;
}

bool frame_is_guarded(struct frame *frame)
{
    return ((PyFrameObject *)frame)->f_iblock > 0;
}

bool frame_may_catch(struct frame *frame)
{
    PyFrameObject *native = (PyFrameObject *)frame;
    const uint8_t *start = (const uint8_t *)PyBytes_AS_STRING(native->f_code->co_code);
    for (int i = 0; i < native->f_iblock; i++) {
        const PyTryBlock *block = &native->f_blockstack[i];
        size_t handler = (PYTHON(10) ? 2 : 1) * (size_t)block->b_handler;
        int first = block->b_type == SETUP_FINALLY ? start[handler] : 0;
        if (first == DUP_TOP || first == POP_TOP ||
            (first == WITH_EXCEPT_START && names_suppression(native->f_code)))
            return true;
    }
    return false;
}
#endif
