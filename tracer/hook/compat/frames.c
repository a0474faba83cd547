/* Reads frames in place. */
#include "hook/compat/internals.h"

#if PYTHON(11)
#define NATIVE(frame) ((_PyInterpreterFrame *)(frame))
#define PREVIOUS(frame) (NATIVE(frame)->previous)

static struct frame *first_complete(_PyInterpreterFrame *frame)
{
    while (frame && _PyFrame_IsIncomplete(frame))
        frame = frame->previous;
    return (struct frame *)frame;
}
#else
#define NATIVE(frame) ((PyFrameObject *)(frame))
#define PREVIOUS(frame) (NATIVE(frame)->f_back)
#define BYTES_PER_STEP (PYTHON(10) ? 2 : 1) /* of f_lasti */

static struct frame *first_complete(PyFrameObject *frame)
{
    return (struct frame *)frame;
}
#endif

#if PYTHON(13)
#define INNERMOST (thread_state()->current_frame)
#elif PYTHON(11)
#define INNERMOST (thread_state()->cframe->current_frame)
#else
#define INNERMOST (thread_state()->frame)
#endif

INLINED struct frame *frame_current(void)
{
    return first_complete(INNERMOST);
}

INLINED struct frame *frame_caller(struct frame *frame)
{
    return frame ? first_complete(PREVIOUS(frame)) : NULL;
}

INLINED unsigned frame_distance(const struct frame *frame)
{
    unsigned distance = 0;
    for (const void *each = INNERMOST; each != frame; each = PREVIOUS(each), distance++)
        if (!each)
            return FRAME_IS_ELSEWHERE;
    return distance;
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
    int offset = NATIVE(frame)->f_lasti < 0 ? 0 : BYTES_PER_STEP * NATIVE(frame)->f_lasti;
    const uint8_t *at = (const uint8_t *)PyBytes_AS_STRING(frame_code(frame)->co_code) + offset;
    while (*at == EXTENDED_ARG)
        at += 2;
    return at;
#endif
}

uintptr_t frame_position(struct frame *frame)
{
    return (uintptr_t)instruction_of(frame);
}

int frame_opcode(struct frame *frame)
{
    return *instruction_of(frame);
}

bool frame_runs_import_statement(struct frame *frame)
{
    return frame_opcode(frame) == IMPORT_NAME;
}

PyCodeAddressRange line_table_start(const PyCodeObject *code)
{
    const char *table = PyBytes_AS_STRING(code->co_linetable);
    const void *end = table + PyBytes_GET_SIZE(code->co_linetable);
#if PYTHON(10)
    return (PyCodeAddressRange){
        .ar_start = -1, .ar_line = -1, .opaque = {code->co_firstlineno, (const void *)table, end}};
#else
    return (PyCodeAddressRange){0, code->co_firstlineno, (const void *)table, end};
#endif
}

int frame_line(struct frame *frame, struct line_cursor *cursor)
{
    PyCodeObject *code = frame_code(frame);
#if PYTHON(11)
    int offset = 2 * _PyInterpreterFrame_LASTI(NATIVE(frame));
#else
    int offset = BYTES_PER_STEP * NATIVE(frame)->f_lasti;
#endif
    if (!cursor || offset < 0)
        return PyCode_Addr2Line(code, offset);
    if (*cursor->table != code->co_linetable || cursor->first_line != code->co_firstlineno ||
        offset < cursor->range.ar_start) {
        Py_XSETREF(*cursor->table, Py_NewRef(code->co_linetable));
        cursor->first_line = code->co_firstlineno;
        cursor->range = line_table_start(code);
    }
    return _PyCode_CheckLineNumber(offset, &cursor->range);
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
