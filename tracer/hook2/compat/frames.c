/* The frames of hook/compat/compat.h, which in Python 2.7 are always objects. */
#include "hook/compat/bindings.h"
#include "hook/compat/handlers.h"
#include "hook/peek.h"

#include <opcode.h>

#define OBJECT(frame) ((PyFrameObject *)(frame))

INLINED struct frame *frame_of_object(PyFrameObject *object)
{
    return (struct frame *)object;
}

INLINED struct frame *frame_current(void)
{
    return frame_of_object(PyThreadState_GET()->frame);
}

unsigned frame_distance(const struct frame *frame)
{
    unsigned distance = 0;
    for (struct frame *each = frame_current(); each != frame; each = frame_caller(each), distance++)
        if (!each)
            return FRAME_IS_ELSEWHERE;
    return distance;
}

INLINED struct frame *frame_caller(struct frame *frame)
{
    return frame_of_object(OBJECT(frame)->f_back);
}

PyCodeObject *frame_code(struct frame *frame)
{
    return OBJECT(frame)->f_code;
}

PyObject *frame_globals(struct frame *frame)
{
    return OBJECT(frame)->f_globals;
}

uintptr_t frame_position(struct frame *frame)
{
    return (uintptr_t)PyString_AS_STRING(frame_code(frame)->co_code) +
           (uintptr_t)OBJECT(frame)->f_lasti;
}

bool frame_runs_import_statement(struct frame *frame)
{
    enum {
        INSTRUCTION_BYTES = 3
    };
    if (!frame || OBJECT(frame)->f_lasti < 0)
        return false;
    const uint8_t *at =
        (const uint8_t *)PyString_AS_STRING(frame_code(frame)->co_code) + OBJECT(frame)->f_lasti;
    return at[*at == EXTENDED_ARG ? INSTRUCTION_BYTES : 0] == IMPORT_NAME;
}

bool frame_is_named(struct frame *frame, struct text name)
{
    return frame && peek_equals(frame_code(frame)->co_name, name);
}

int frame_line(struct frame *frame, struct line_cursor *Py_UNUSED(cursor))
{
    return PyCode_Addr2Line(frame_code(frame), OBJECT(frame)->f_lasti);
}

bool frame_may_catch(struct frame *frame)
{
    for (int i = 0; i < OBJECT(frame)->f_iblock; i++)
        if (OBJECT(frame)->f_blockstack[i].b_type == SETUP_EXCEPT)
            return true;
    return false;
}

/* It is asked only of a watched module, and none is. */
bool frame_next_store(struct frame *Py_UNUSED(frame), struct store *Py_UNUSED(store))
{
    return false;
}
