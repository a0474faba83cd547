#include "hook/known_modules.h"

#include "hook/compat/dict_cursor.h"

enum {
    FIRST_SLOTS = 1024,
    KNOWN = 1, /* the low bits of a slot; the rest is the name's hash */
    USED = 2,
};

static uint64_t *slots;
static size_t slot_count, used;
static struct dict_cursor cursor;

static uint64_t *slot_for(uint64_t hash)
{
    size_t index = hash >> 2 & (slot_count - 1);
    while (slots[index] && (slots[index] ^ hash) >> 2)
        index = (index + 1) & (slot_count - 1);
    return &slots[index];
}

static bool grow(void)
{
    size_t old_count = slot_count, count = old_count ? 4 * old_count : FIRST_SLOTS;
    uint64_t *old = slots, *larger = calloc(count, sizeof *larger);
    if (!larger)
        return false;
    slots = larger;
    slot_count = count;
    for (size_t i = 0; i < old_count; i++)
        if (old[i])
            *slot_for(old[i]) = old[i];
    free(old);
    return true;
}

/* Gives whether it was known before. */
static bool set_known(PyObject *name, bool known)
{
    if (2 * used >= slot_count && !grow())
        return true;
    uint64_t hash = peek_hash(name), *slot = slot_for(hash);
    bool was_known = *slot & KNOWN;
    used += !*slot;
    *slot = hash >> 2 << 2 | USED | known;
    return was_known;
}

PyObject *known_modules_dict(void)
{
    OWNED modules =
        PyInterpreterState_Get() == PyInterpreterState_Main() ? peek_sys(PLACE("modules")) : NULL;
    return modules && PyDict_Check(modules) ? Py_NewRef(modules) : NULL;
}

/* None blocks an import, and a LazyLoader's module is recorded when it runs. */
bool known_modules_next_new(PyObject *modules, PyObject **name, PyObject **module)
{
    while (modules && dict_cursor_next(modules, &cursor, name, module)) {
        if (is_string(*name) && *module != Py_None &&
            strcmp(Py_TYPE(*module)->tp_name, "_LazyModule") != 0 && !set_known(*name, true))
            return true;
        Py_DECREF(*name);
        Py_DECREF(*module);
    }
    return false;
}

bool known_modules_are_all_seen(PyObject *modules)
{
    return one_gil_covers_all() && dict_cursor_is_at_end(modules, &cursor);
}

void known_modules_start(void)
{
    /* Another thread may have been growing the table at a fork, so it is not freed. */
    slots = NULL;
    slot_count = used = 0;
    cursor = (struct dict_cursor){0};
    peek_remember_sys();
    OWNED modules = known_modules_dict();
    for (PyObject *name, *module; known_modules_next_new(modules, &name, &module);) {
        Py_DECREF(name);
        Py_DECREF(module);
    }
}

void known_modules_expect(PyObject *name, bool expected)
{
    if (PyInterpreterState_Get() == PyInterpreterState_Main())
        set_known(name, expected);
}

void known_modules_rewind(void)
{
    cursor = (struct dict_cursor){0};
}
