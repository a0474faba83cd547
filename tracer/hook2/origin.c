#include "hook2/origin.h"

static bool ends_with(PyObject *file, const char *suffix)
{
    size_t length = file && PyString_Check(file) ? (size_t)PyString_GET_SIZE(file) : 0;
    return length >= strlen(suffix) &&
           strcmp(PyString_AS_STRING(file) + length - strlen(suffix), suffix) == 0;
}

bool origin_is_bytecode(PyObject *file)
{
    return ends_with(file, ".pyc") || ends_with(file, ".pyo");
}

/* By now any stale cache has been replaced, so it counts as missing. */
static void write_cache_of_compiled(struct writer *writer, PyObject *file)
{
    OWNED disabled = peek_sys(PLACE("dont_write_bytecode"));
    bool tried = !disabled || (PyInt_Check(disabled) && !PyInt_AS_LONG(disabled));
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%c", PyString_AS_STRING(file), Py_OptimizeFlag ? 'o' : 'c');
    bool saved = tried && access(path, F_OK) == 0;
    writer_string(writer, KEY_BYTECODE, tried && !saved ? BYTECODE_UNWRITABLE : BYTECODE_MISSING);
    writer_flag(writer, KEY_BYTECODE_SAVED, saved);
}

static bool has_source(PyObject *bytecode)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)PyString_GET_SIZE(bytecode) - 1,
             PyString_AS_STRING(bytecode));
    return access(path, F_OK) == 0;
}

static const char *kind_of(PyObject *file, PyObject *loader, bool ran_code)
{
    if (is_something(loader))
        return strcmp(Py_TYPE(loader)->tp_name, "zipimport.zipimporter") == 0 ? KIND_ZIP
                                                                              : KIND_CUSTOM;
    if (!ran_code)
        return ends_with(file, ".py") ? KIND_SOURCE : file ? KIND_EXTENSION : KIND_BUILTIN;
    if (peek_equals(file, TEXT("<frozen>")))
        return KIND_FROZEN;
    return origin_is_bytecode(file) && !has_source(file) ? KIND_BYTECODE : KIND_SOURCE;
}

void origin_write(struct writer *writer, PyObject *file, PyObject *loader, bool ran_code)
{
    const char *kind = kind_of(file, loader, ran_code);
    bool is_cached = kind == KIND_SOURCE && origin_is_bytecode(file);
    struct text origin = kind == KIND_BUILTIN ? TEXT("built-in") : peek_text(file);
    origin.length -= is_cached;
    writer_text(writer, KEY_ORIGIN, origin);
    writer_string(writer, KEY_KIND, kind);
    if (is_something(loader))
        writer_text(writer, KEY_LOADER, peek_type_name(loader));
    if (is_cached)
        writer_string(writer, KEY_BYTECODE, BYTECODE_FRESH);
    else if (kind == KIND_SOURCE && ran_code && ends_with(file, ".py"))
        write_cache_of_compiled(writer, file);
}
