#include "hook/uses/own_code.h"

#include "hook/compat/bindings.h"
#include "hook/hits.h"
#include "hook/peek.h"
#include "hook/recorder.h"

/* What an installed script last imported: `from tool.cli import main` makes `tool` the program. */
static _Atomic uint64_t script_package;

static uint64_t hash_of_package(PyObject *name)
{
    uint64_t hash = 1;
    for (Py_ssize_t i = 0; i < peek_text(name).length && PyUnicode_READ_CHAR(name, i) != '.'; i++)
        hash = hash * 1000003 + PyUnicode_READ_CHAR(name, i);
    return hash;
}

static bool contains(PyObject *path, PyObject *part)
{
    return part && PyUnicode_Find(path, part, 0, PY_SSIZE_T_MAX, -1) >= 0;
}

static bool is_in_standard_library(PyObject *path)
{
    OWNED os = dict_item(PyImport_GetModuleDict(), NAME("os"));
    OWNED file = dict_item(peek_namespace(os), NAME("__file__"));
    Py_ssize_t length = is_string(file) ? PyUnicode_FindChar(file, '/', 0, INT_MAX, -1) + 1 : 0;
    OWNED folder = length > 0 ? PyUnicode_Substring(file, 0, length) : NULL;
    PyErr_Clear();
    return folder && PyUnicode_Tailmatch(path, folder, 0, PY_SSIZE_T_MAX, -1) == 1;
}

static bool is_in_package(PyObject *name, const wchar_t *module)
{
    Py_ssize_t length = module ? (Py_ssize_t)wcscspn(module, L".") : 0;
    if (!length || peek_text(name).length < length)
        return false;
    for (Py_ssize_t i = 0; i < length; i++)
        if (PyUnicode_READ_CHAR(name, i) != (Py_UCS4)module[i])
            return false;
    return PyUnicode_GET_LENGTH(name) == length || PyUnicode_READ_CHAR(name, length) == '.';
}

static bool is_to_be_watched(PyObject *file, PyObject *name)
{
    /* Frozen and generated code has no source to edit. */
    if (!peek_text(file).length || PyUnicode_READ_CHAR(file, 0) == '<')
        return false;
    if (recorder_settings()->uses)
        return true;
    if (!contains(file, NAME("site-packages/")) && !contains(file, NAME("dist-packages/")))
        return !is_in_standard_library(file);
    return hash_of_package(name) == script_package || is_in_package(name, interpreter_run_module());
}

/* Every import statement asks, so the verdict on each module is kept, in its key's lowest bit. */
bool is_in_code_to_watch(const struct import *import)
{
    static _Atomic uint64_t verdicts[256];
    PyObject *file = frame_code(import->site)->co_filename, *globals = frame_globals(import->site);
    uint64_t key =
        hits_mix(peek_hash(file) + script_package, (uintptr_t)globals + recorder_generation());
    _Atomic uint64_t *slot = &verdicts[key % Py_ARRAY_LENGTH(verdicts)];
    uint64_t known = *slot;
    if (known >> 1 == key >> 1)
        return known & 1;
    OWNED name = dict_item(globals, NAME("__name__"));
    if (peek_equals(name, TEXT("__main__"))) {
        if (contains(file, NAME("bin/")))
            script_package = hash_of_package(import->request.name);
        return true;
    }
    bool is_watched = is_to_be_watched(file, name);
    atomic_store_explicit(slot, key >> 1 << 1 | is_watched, memory_order_relaxed);
    return is_watched;
}
