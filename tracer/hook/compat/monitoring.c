/* watch.h from 3.12: events that are local to the module's code object. */
#include "hook/compat/internals.h"

#include "hook/compat/watch.h"

#if PYTHON(12)

#define STATE_KEY "importtrace.monitoring"

/* The members of sys.monitoring.events. */
enum {
    EVENT_PY_RETURN = 1 << 2,
    EVENT_CALL = 1 << 4,
    EVENT_LINE = 1 << 5,
    EVENT_INSTRUCTION = 1 << 6,
    EVENT_JUMP = 1 << 7
};

struct tool {
    int id; /* 0 for none: that one is the debugger's */
    PyObject *monitoring;
};

static const struct watch_events *_Atomic events;

static _Thread_local struct watch *watches; /* of all greenlets */

/* Only the frames tell two runs of one code object apart, and that is slower. */
static struct watch *watch_of(PyObject *const *args, Py_ssize_t count)
{
    struct watch *watch = count >= 2 && PyLong_CheckExact(args[1]) ? watches : NULL;
    while (watch && (PyObject *)watch->code != args[0])
        watch = watch->next;
    if (watch && watch->is_rerun)
        watch = events->current();
    return watch && (PyObject *)watch->code == args[0] && !watch->pauses ? watch : NULL;
}

/* `self` is sys.monitoring.DISABLE. */
static PyObject *answer(PyObject *self, bool wants_more)
{
    return Py_NewRef(wants_more ? Py_None : self);
}

static PyObject *on_line(PyObject *self, PyObject *const *args, Py_ssize_t count)
{
    struct watch *watch = watch_of(args, count);
    return answer(self, !watch || events->line(watch, (int)PyLong_AsLong(args[1])));
}

static PyObject *on_instruction(PyObject *self, PyObject *const *args, Py_ssize_t count)
{
    struct watch *watch = watch_of(args, count);
    return answer(self,
                  !watch || events->line(watch, _PyCode_CheckLineNumber((int)PyLong_AsLong(args[1]),
                                                                        &watch->range)));
}

static PyObject *on_call(PyObject *self, PyObject *const *args, Py_ssize_t count)
{
    struct watch *watch = count > 2 ? watch_of(args, count) : NULL;
    return answer(self, !watch || events->call(watch, args[2], NULL));
}

/* No local event tells that a Python function has returned. The next one of any kind does, and a
 * loop within a line has only its jump, as the last line has only its own return. */
static PyObject *on_jump(PyObject *self, PyObject *const *args, Py_ssize_t count)
{
    struct watch *watch = watch_of(args, count);
    return answer(self, !watch || events->call_ended(watch));
}

static PyObject *on_builtin_end(PyObject *Py_UNUSED(self), PyObject *const *args, Py_ssize_t count)
{
    return on_jump(Py_None, args, count);
}

#define CALLBACK(function)                                                                         \
    {                                                                                              \
        "importtrace", (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL                \
    }

static struct {
    const char *event;
    PyMethodDef definition;
} callbacks[] = {{"LINE", CALLBACK(on_line)},          {"INSTRUCTION", CALLBACK(on_instruction)},
                 {"CALL", CALLBACK(on_call)},          {"JUMP", CALLBACK(on_jump)},
                 {"PY_RETURN", CALLBACK(on_jump)},     {"C_RETURN", CALLBACK(on_builtin_end)},
                 {"C_RAISE", CALLBACK(on_builtin_end)}};

/* Calls a function of sys.monitoring, unless the program has replaced it. */
static PyObject *call_monitoring(const struct tool *tool, PyObject *name, const char *format, ...)
{
    OWNED function = dict_item(peek_namespace(tool->monitoring), name);
    va_list values;
    va_start(values, format);
    OWNED arguments =
        function && PyCFunction_CheckExact(function) ? Py_VaBuildValue(format, values) : NULL;
    va_end(values);
    PyObject *result = arguments ? PyObject_Call(function, arguments, NULL) : NULL;
    PyErr_Clear();
    return result;
}

static bool set_callbacks(const struct tool *tool, bool wanted)
{
    OWNED names = dict_item(peek_namespace(tool->monitoring), NAME("events"));
    OWNED disable = dict_item(peek_namespace(tool->monitoring), NAME("DISABLE"));
    bool all_set = names && disable;
    for (size_t i = 0; all_set && i < Py_ARRAY_LENGTH(callbacks); i++) {
        OWNED event = PyObject_GetAttrString(names, callbacks[i].event);
        OWNED callback =
            wanted ? PyCFunction_New(&callbacks[i].definition, disable) : Py_NewRef(Py_None);
        OWNED earlier =
            call_monitoring(tool, NAME("register_callback"), "(iOO)", tool->id, event, callback);
        all_set = earlier;
    }
    return all_set;
}

static bool is_ours(const struct tool *tool)
{
    OWNED name = tool->id ? call_monitoring(tool, NAME("get_tool"), "(i)", tool->id) : NULL;
    return peek_equals(name, TEXT("importtrace"));
}

/* The other ids are set aside for debuggers, coverage, profilers and optimizers, which may come
 * later. */
static void take_id(struct tool *tool)
{
    for (tool->id = 4; tool->id >= 3; tool->id--) {
        OWNED taken = call_monitoring(tool, NAME("use_tool_id"), "(is)", tool->id, "importtrace");
        if (taken && set_callbacks(tool, true))
            return;
        if (taken)
            Py_XDECREF(call_monitoring(tool, NAME("free_tool_id"), "(i)", tool->id));
    }
    tool->id = 0;
}

static void free_tool(PyObject *capsule)
{
    struct tool *tool = PyCapsule_GetPointer(capsule, NULL);
    Py_XDECREF(tool->monitoring);
    free(tool);
}

static struct tool *usable_tool(void)
{
    struct tool *tool = interpreter_data(STATE_KEY);
    return tool && is_ours(tool) ? tool : NULL;
}

static bool set_events(const struct tool *tool, PyCodeObject *code, int wanted)
{
    OWNED done = call_monitoring(tool, NAME("set_local_events"), "(iOi)", tool->id, code, wanted);
    return done;
}

#if !PYTHON(13)
/* Two of these in a row are within one statement, such as a table of a thousand lines. */
static bool builds_literal(const uint8_t *opcode)
{
    while (*opcode == EXTENDED_ARG)
        opcode++;
    return *opcode == LOAD_CONST || *opcode == MAP_ADD || *opcode == LIST_APPEND ||
           *opcode == SET_ADD;
}
#endif

/* Does what returning DISABLE would, ahead of time, for each instruction that begins no line. */
static void keep_line_starts(PyCodeObject *code, PyCodeAddressRange range)
{
#if !PYTHON(13)
    const _PyCoMonitoringData *data = code->_co_monitoring;
    if (!data || !data->per_instruction_opcodes || data->per_instruction_tools)
        return;
    const uint8_t *opcodes = data->per_instruction_opcodes, *before = NULL;
    for (int i = 0, line = -1; i < Py_SIZE(code); i++) {
        _Py_CODEUNIT *instruction = &_PyCode_CODE(code)[i];
        if (instruction->op.code != INSTRUMENTED_INSTRUCTION || !opcodes[i])
            continue;
        if (2 * i >= range.ar_end)
            _PyCode_CheckLineNumber(2 * i, &range);
        if (range.ar_line == line ||
            (before && builds_literal(before) && builds_literal(&opcodes[i])))
            instruction->op.code = opcodes[i];
        else
            line = range.ar_line;
        if (opcodes[i] != EXTENDED_ARG)
            before = &opcodes[i];
    }
#else
    (void)code, (void)range;
#endif
}

const char *watch_begin(struct watch *watch)
{
    PyCodeObject *code = watch->code;
    /* Earlier, each LINE event reads the line table from its start, which makes false hot spots. */
    bool by_line = Py_Version >= 0x030d0200;
    const struct tool *tool = usable_tool();
    /* Code that runs again may have places that were disabled. */
    watch->is_rerun = code->_co_monitoring;
    if (tool && watch->is_rerun)
        set_events(tool, code, 0);
    if (!tool || !set_events(tool, code,
                             EVENT_CALL | EVENT_JUMP | EVENT_PY_RETURN |
                                 (by_line ? EVENT_LINE : EVENT_INSTRUCTION)))
        return "Some modules have no lines: sys.monitoring had no tool id to spare.";
    watch->range = line_table_start(code);
    keep_line_starts(code, watch->range);
    watch->next = watches;
    watches = watch;
    return NULL;
}

/* The code object is about to be freed. If it is kept, its events find no watch. */
void watch_end(struct watch *watch)
{
    watch_unlink(&watches, watch);
}

void watch_pause(struct watch *watch, int change)
{
    watch->pauses += change;
}

void watch_prepare(const struct watch_events *wanted)
{
    events = wanted;
    struct tool *tool = interpreter_data(STATE_KEY);
    if (!tool && (tool = interpreter_add_data(STATE_KEY, sizeof *tool, free_tool)))
        tool->monitoring = Py_XNewRef(PySys_GetObject("monitoring"));
    PyErr_Clear();
    if (tool && !is_ours(tool))
        take_id(tool);
}

void watch_release(void)
{
    struct tool *tool = interpreter_data(STATE_KEY);
    if (tool && is_ours(tool)) {
        set_callbacks(tool, false);
        Py_XDECREF(call_monitoring(tool, NAME("free_tool_id"), "(i)", tool->id));
    }
}

#endif
