#include "hook/compat/internals.h"

#include "hook/compat/bindings.h"

#if PYTHON(11)
#include <internal/pycore_dict.h>
#define NATIVE(frame) ((_PyInterpreterFrame *)(frame))
#else
#define NATIVE(frame) ((PyFrameObject *)(frame))
#define SWAP ROT_TWO

/* No header of this version declares them. */
typedef struct {
    Py_hash_t me_hash;
    PyObject *me_key, *me_value;
} PyDictKeyEntry;

struct _dictkeysobject { /* NOLINT(bugprone-reserved-identifier) */
    Py_ssize_t dk_refcnt, dk_size;
    void *dk_lookup;
    Py_ssize_t dk_usable, dk_nentries;
    char dk_indices[];
};

static PyDictKeyEntry *DK_ENTRIES(PyDictKeysObject *keys)
{
    Py_ssize_t size = keys->dk_size;
    int index_bytes = size <= 0xff ? 1 : size <= 0xffff ? 2 : size <= 0xffffffff ? 4 : 8;
    return (void *)(keys->dk_indices + size * index_bytes);
}
#endif

#if !PYTHON(13)
#define Py_BEGIN_CRITICAL_SECTION(object) {
#define Py_END_CRITICAL_SECTION() }
#endif

bool frame_binds_globals(struct frame *frame)
{
    return NATIVE(frame)->f_locals == frame_globals(frame) &&
           PyDict_CheckExact(frame_globals(frame));
}

enum access frame_access(struct frame *frame)
{
    switch (frame_opcode(frame)) {
    case STORE_NAME:
    case STORE_GLOBAL:
    case DELETE_NAME:
    case DELETE_GLOBAL:
        return ACCESS_BIND;
    case IMPORT_FROM:
        return ACCESS_IMPORT_FROM;
    case IMPORT_NAME:
    case STORE_ATTR:
    case DELETE_ATTR:
        return ACCESS_NO_READ;
    default:
        return ACCESS_READ;
    }
}

/* None of these instructions has inline caches, and no code ends with one. */
bool frame_next_store(struct frame *frame, struct store *store)
{
    PyObject *names = frame_code(frame)->co_names;
    store->takes_attribute = false;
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
            store->takes_attribute = true;
            break;
        case SWAP:
        case POP_TOP:
            break;
        default:
            return false;
        }
        argument = 0;
    }
}

static PyObject **key_slot(PyDictKeysObject *keys, Py_ssize_t index)
{
#if PYTHON(11)
    if (DK_IS_UNICODE(keys))
        return &DK_UNICODE_ENTRIES(keys)[index].me_key;
#endif
    return &DK_ENTRIES(keys)[index].me_key;
}

static PyObject **find_key(PyObject *dict, PyObject *name)
{
    PyDictKeysObject *keys = ((PyDictObject *)dict)->ma_keys;
    for (Py_ssize_t i = ((PyDictObject *)dict)->ma_values ? 0 : keys->dk_nentries; i-- > 0;) {
        PyObject **slot = key_slot(keys, i);
        if (*slot && PyUnicode_Check(*slot) &&
            PyUnicode_GET_LENGTH(*slot) == PyUnicode_GET_LENGTH(name) &&
            PyUnicode_Compare(*slot, name) == 0)
            return slot;
    }
    return NULL;
}

PyObject *dict_own_key(PyObject *dict, PyObject *name)
{
    PyObject *key;
    Py_BEGIN_CRITICAL_SECTION(dict);
    PyObject **slot = find_key(dict, name);
    key = slot ? Py_NewRef(*slot) : NULL;
    Py_END_CRITICAL_SECTION();
    return key;
}

/* A dict whose keys are all exactly str compares them without a call, and the interpreter caches
 * their places. Any other key ends both for good. */
static bool allow_any_keys(PyObject *dict)
{
#if PYTHON(11)
    if (!DK_IS_UNICODE(((PyDictObject *)dict)->ma_keys))
        return true;
#endif
    PyObject *stranger = (PyObject *)&PyDictKeys_Type;
    return PyDict_SetItem(dict, stranger, Py_None) == 0 && PyDict_DelItem(dict, stranger) == 0;
}

bool dict_swap_key(PyObject *dict, PyObject *old, PyObject *new)
{
    bool swapped;
    Py_BEGIN_CRITICAL_SECTION(dict);
    PyObject **slot = allow_any_keys(dict) ? find_key(dict, old) : NULL;
    swapped = slot && *slot == old;
    if (swapped)
        __atomic_store_n(slot, Py_NewRef(new), __ATOMIC_RELEASE);
    Py_END_CRITICAL_SECTION();
    if (swapped)
        Py_DECREF(old);
    PyErr_Clear();
    return swapped;
}

/* 3.10 keeps a global's value while the versions of the globals and the builtins stay the same.
 * Later ones cache nothing for a dict with such keys. */
void globals_forget_cached(void)
{
#if !PYTHON(11)
    ((PyDictObject *)PyEval_GetBuiltins())->ma_version_tag += (uint64_t)1 << 40;
#endif
}
