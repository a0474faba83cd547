#include "hook/compat/internals.h"

#include "hook/compat/counters.h"

#if PYTHON(11)
#include <internal/pycore_code.h>
#endif

#if !PYTHON(12)
#define PyUnstable_Eval_RequestCodeExtraIndex _PyEval_RequestCodeExtraIndex
#define PyUnstable_Code_GetExtra _PyCode_GetExtra
#define PyUnstable_Code_SetExtra _PyCode_SetExtra
#define LOAD_FROM_DICT_OR_GLOBALS LOAD_NAME
#endif

enum ran {
    RAN_NO,
    RAN_MAYBE,
    RAN_YES
};

/* Steps through bytecode as the compiler made it, in which inline caches are zeros. */
struct cursor {
    const uint8_t *bytes;
    int size; /* these three count code units */
    int index, next;
    int opcode, argument;
};

static bool advance(struct cursor *at)
{
    for (at->argument = 0; at->next < at->size; at->argument <<= 8) {
        at->index = at->next++;
        at->opcode = at->bytes[2 * (size_t)at->index];
        at->argument |= at->bytes[2 * (size_t)at->index + 1];
        if (at->opcode == EXTENDED_ARG)
            continue;
        while (at->next < at->size && !at->bytes[2 * (size_t)at->next])
            at->next++;
        return true;
    }
    return false;
}

#if PYTHON(12)

static uint16_t fresh_counter(void)
{
    __auto_type counter = adaptive_counter_warmup();
    uint16_t bits;
    memcpy(&bits, &counter, sizeof bits);
    return bits;
}

/* A counter can come back to its first value, but only after the rest of the cache was filled. */
static bool has_moved_in(const void *bytecode, const struct cursor *at)
{
    const uint16_t *units = bytecode;
    bool moved = units[at->index + 1] != fresh_counter();
    for (int i = at->index + 2; !moved && i < at->next; i++)
        moved = units[i];
    return moved;
}

static bool has_moved(PyCodeObject *code, const struct cursor *at)
{
#if defined(Py_GIL_DISABLED) && PYTHON(14)
    /* Each thread runs its own copy, which lasts as long as the code. */
    _PyCodeArray *copies = _PyCode_GetTLBCArray(code);
    for (Py_ssize_t i = 0; i < copies->size; i++)
        if (copies->entries[i] && has_moved_in(copies->entries[i], at))
            return true;
    return false;
#else
    return has_moved_in(_PyCode_CODE(code), at);
#endif
}

/* Events for lines or instructions, which debuggers and coverage tools ask for, hold counters back
 * and reset them. With specialisation turned off, they never start. */
static bool stands_still(PyCodeObject *code)
{
#if defined(Py_GIL_DISABLED) && PYTHON(14)
    if (!PyInterpreterState_Get()->config.tlbc_enabled)
        return true;
#elif defined(Py_GIL_DISABLED)
    return true;
#endif
#if PYTHON(15)
    if (!PyInterpreterState_Get()->opt_config.specialization_enabled)
        return true;
#endif
    return code->_co_monitoring &&
           (code->_co_monitoring->lines || code->_co_monitoring->per_instruction_opcodes);
}

static bool is_counted(int opcode)
{
    return opcode == LOAD_GLOBAL || opcode == LOAD_ATTR || opcode == CALL || opcode == COMPARE_OP;
}

static enum ran code_ran(PyCodeObject *code, struct cursor at)
{
    enum ran ran = RAN_MAYBE;
    while (ran != RAN_YES && advance(&at))
        if (is_counted(at.opcode))
            ran = has_moved(code, &at) ? RAN_YES : RAN_NO;
    return ran;
}

/* Only LOAD_GLOBAL has a counter. A read in a class or an annotation goes by the code around it. */
static enum ran read_ran(PyCodeObject *code, const struct cursor *at, struct cursor start)
{
    enum ran ran = at->opcode != LOAD_GLOBAL ? code_ran(code, start)
                   : has_moved(code, at)     ? RAN_YES
                                             : RAN_NO;
    return stands_still(code) ? RAN_MAYBE : ran;
}

static uint64_t digest_of(uint64_t digest, const char *bytecode, size_t size)
{
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytecode + at, sizeof word);
        digest = (digest ^ word) * 0x9E3779B97F4A7C15;
        digest ^= digest >> 29;
    }
    for (; at < size; at++)
        digest = digest * 257 + (uint8_t)bytecode[at];
    return digest;
}

uint64_t counters_digest(PyCodeObject *code)
{
    if (stands_still(code))
        return DIGEST_UNKNOWN;
    uint64_t digest = 1;
#if defined(Py_GIL_DISABLED) && PYTHON(14)
    _PyCodeArray *copies = _PyCode_GetTLBCArray(code);
    for (Py_ssize_t i = 0; i < copies->size; i++)
        if (copies->entries[i])
            digest = digest_of(digest, copies->entries[i], (size_t)_PyCode_NBYTES(code));
#else
    digest = digest_of(digest, code->co_code_adaptive, (size_t)_PyCode_NBYTES(code));
#endif
    return digest;
}

#else

static bool is_known_idle(PyCodeObject *code)
{
#if PYTHON(11)
    return code->co_warmup == QUICKENING_INITIAL_WARMUP_VALUE;
#else
    /* Dying code has had its counter cleared, but still has the frame that it kept for reuse. */
    return !code->co_opcache_flag && !code->co_zombieframe;
#endif
}

static enum ran read_ran(PyCodeObject *Py_UNUSED(code), const struct cursor *Py_UNUSED(at),
                         struct cursor Py_UNUSED(start))
{
    return RAN_YES;
}

uint64_t counters_digest(PyCodeObject *code)
{
    return is_known_idle(code) ? 1 : DIGEST_UNKNOWN;
}

#endif

/* Some instructions keep flags in their argument's lowest bits. */
static PyObject *name_at(PyCodeObject *code, const struct cursor *at)
{
    bool has_flag =
        (PYTHON(11) && at->opcode == LOAD_GLOBAL) || (PYTHON(12) && at->opcode == LOAD_ATTR);
    int index = at->argument >> (PYTHON(15) && at->opcode == IMPORT_NAME ? 2 : has_flag);
    return index >= 0 && index < PyTuple_GET_SIZE(code->co_names)
               ? PyTuple_GET_ITEM(code->co_names, index)
               : NULL;
}

static bool reads_attribute(int opcode)
{
#if !PYTHON(12)
    if (opcode == LOAD_METHOD)
        return true;
#endif
    return opcode == LOAD_ATTR;
}

static bool reads_global(int opcode)
{
    if (opcode == LOAD_FROM_DICT_OR_GLOBALS)
        return true;
    return opcode == LOAD_GLOBAL || opcode == LOAD_NAME;
}

/* Adds the attributes that are taken at once from what the instruction loads. */
static void read_chain(PyCodeObject *code, struct cursor at, PyObject *first,
                       struct global_read *read)
{
    for (PyObject *name = first; name && read->count < MOST_CHAINED_NAMES;) {
        read->names[read->count++] = name;
        name = advance(&at) && reads_attribute(at.opcode) ? name_at(code, &at) : NULL;
    }
}

/* The local variable that an instruction leaves on top of the stack, and one below that, or -1. */
struct loads {
    int top, below;
};

static struct loads loads_of(const struct cursor *at)
{
    switch (at->opcode) {
#if PYTHON(14)
    case LOAD_FAST_BORROW:
#endif
#if PYTHON(12)
    case LOAD_FAST_CHECK:
#endif
    case LOAD_FAST:
        return (struct loads){at->argument, -1};
#if PYTHON(14)
    case LOAD_FAST_BORROW_LOAD_FAST_BORROW:
#endif
#if PYTHON(13)
    case LOAD_FAST_LOAD_FAST:
        return (struct loads){at->argument & 15, at->argument >> 4};
    case STORE_FAST_LOAD_FAST:
        return (struct loads){at->argument & 15, -1};
#endif
    default:
        return (struct loads){-1, -1};
    }
}

static bool only_sets_item(struct cursor at)
{
#if PYTHON(11)
    const int call = CALL;
#else
    const int call = CALL_FUNCTION;
#endif
    advance(&at);
#if PYTHON(13)
    if (at.opcode == PUSH_NULL)
        advance(&at);
#elif PYTHON(11) && !PYTHON(12)
    if (at.opcode == PRECALL)
        advance(&at);
#endif
    return at.opcode == call && !at.argument && advance(&at) &&
           (reads_global(at.opcode) || at.opcode == LOAD_CONST || loads_of(&at).top >= 0) &&
           loads_of(&at).below < 0 && advance(&at) && at.opcode == STORE_SUBSCR;
}

static PyObject *bytecode_of(PyCodeObject *code)
{
#if PYTHON(11)
    PyObject *bytecode = PyCode_GetCode(code);
    PyErr_Clear();
    return bytecode;
#else
    return Py_NewRef(code->co_code);
#endif
}

static struct cursor start_of(PyObject *bytecode)
{
    return (struct cursor){.bytes = (const uint8_t *)PyBytes_AS_STRING(bytecode),
                           .size = (int)(PyBytes_GET_SIZE(bytecode) / 2)};
}

void counters_visit_reads(PyCodeObject *code, enum code_kind kind, read_visitor *visit,
                          void *context)
{
#if PYTHON(12)
    bool is_idle = false;
#else
    bool is_idle = is_known_idle(code);
#endif
    OWNED bytecode = is_idle && kind != CODE_COPIED ? NULL : bytecode_of(code);
    if (!bytecode)
        return;
    const struct cursor start = start_of(bytecode);
    PyCodeAddressRange lines = line_table_start(code);
    for (struct cursor at = start; advance(&at);) {
        if (!reads_global(at.opcode))
            continue;
        enum ran ran = is_idle ? RAN_NO : kind == CODE_BODY ? RAN_YES : read_ran(code, &at, start);
        if (ran == RAN_NO && kind != CODE_COPIED)
            continue;
        struct global_read read = {.line = _PyCode_CheckLineNumber(2 * at.index, &lines),
                                   .is_sure = ran == RAN_YES,
                                   .only_sets_item = only_sets_item(at)};
        read_chain(code, at, name_at(code, &at), &read);
        if (read.count)
            visit(&read, context);
    }
}

static void visit_loads(PyCodeObject *code, struct cursor at, int local, PyObject *name,
                        read_visitor *visit, void *context)
{
    PyCodeAddressRange lines = line_table_start(code);
    while (advance(&at)) {
        struct loads loads = loads_of(&at);
        if (loads.top != local && loads.below != local)
            continue;
        struct global_read read = {.names = {name},
                                   .count = loads.below == local,
                                   .line = _PyCode_CheckLineNumber(2 * at.index, &lines)};
        if (!read.count)
            read_chain(code, at, name, &read);
        visit(&read, context);
    }
}

/* `import a.b.c as d` takes `b` and then `c`, and drops the package between the two. */
static bool continues_import(int opcode)
{
#if PYTHON(11)
    return opcode == IMPORT_FROM || opcode == SWAP;
#else
    return opcode == IMPORT_FROM || opcode == ROT_TWO;
#endif
}

/* The local variable that an instruction sets first, or -1. */
static int local_stored(const struct cursor *at)
{
#if PYTHON(13)
    if (at->opcode == STORE_FAST_LOAD_FAST)
        return at->argument >> 4;
#endif
    return at->opcode == STORE_FAST ? at->argument : -1;
}

void counters_visit_local_reads(PyCodeObject *code, read_visitor *visit, void *context)
{
    OWNED bytecode = bytecode_of(code);
    if (!bytecode)
        return;
    PyCodeAddressRange lines = line_table_start(code);
    for (struct cursor at = start_of(bytecode); advance(&at);) {
        struct cursor store = at;
        PyObject *name =
            at.opcode == IMPORT_NAME || at.opcode == IMPORT_FROM ? name_at(code, &at) : NULL;
        if (!name || !advance(&store) || continues_import(store.opcode))
            continue;
        /* A global, a class's attribute or a closure's variable can be read from anywhere. */
        if (local_stored(&store) >= 0)
            visit_loads(code, start_of(bytecode), local_stored(&store), name, visit, context);
        else
            visit(&(struct global_read){{name},
                                        1,
                                        .line = _PyCode_CheckLineNumber(2 * at.index, &lines)},
                  context);
    }
}

struct code_shares code_shares(PyCodeObject *code)
{
    return (struct code_shares){Py_REFCNT(code->co_names), Py_REFCNT(code->co_linetable)};
}

/* An embedding program may initialise Python again, which then has no such slot. */
static Py_ssize_t slot = -1;
static freefunc slot_owner;

static bool has_slot(void)
{
    const PyInterpreterState *interpreter = PyInterpreterState_Get();
    return interpreter == PyInterpreterState_Main() && slot >= 0 &&
           slot < interpreter->co_extra_user_count &&
           interpreter->co_extra_freefuncs[slot] == slot_owner;
}

bool code_attach(PyCodeObject *code, void *data, freefunc on_free)
{
    if (!has_slot() && PyInterpreterState_Get() == PyInterpreterState_Main()) {
        slot_owner = on_free;
        slot = PyUnstable_Eval_RequestCodeExtraIndex(on_free);
    }
    bool attached = has_slot() && PyUnstable_Code_SetExtra((PyObject *)code, slot, data) == 0;
    PyErr_Clear();
    return attached;
}

void *code_attached(PyCodeObject *code)
{
    void *data = NULL;
    if (has_slot())
        PyUnstable_Code_GetExtra((PyObject *)code, slot, &data);
    return data;
}

#ifdef Py_GIL_DISABLED
static PyMutex mutex;
#endif

void attachments_lock(void)
{
#ifdef Py_GIL_DISABLED
    PyMutex_Lock(&mutex);
#endif
}

void attachments_unlock(void)
{
#ifdef Py_GIL_DISABLED
    PyMutex_Unlock(&mutex);
#endif
}
