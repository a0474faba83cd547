/* hook/spans/resolve.h by the rules of get_parent, in Python 2.7's import.c. */
#include "hook2/resolve.h"

#include "hook/peek.h"

struct text request_name(const struct request *request)
{
    return peek_text(request->name);
}

PyObject *request_package(const struct request *request, const char **source)
{
    *source = SOURCE_PACKAGE;
    OWNED package = dict_item(request->context, NAME("__package__"));
    if (is_something(package))
        return Py_NewRef(package);
    *source = SOURCE_NAME;
    OWNED name = dict_item(request->context, NAME("__name__"));
    if (!name || !PyString_Check(name))
        return NULL;
    OWNED path = dict_item(request->context, NAME("__path__"));
    if (path)
        return Py_NewRef(name);
    const char *text = PyString_AS_STRING(name), *dot = strrchr(text, '.');
    return dot ? PyString_FromStringAndSize(text, dot - text) : NULL;
}

PyObject *request_base(const struct request *request)
{
    const char *source;
    OWNED package = request->level ? request_package(request, &source) : NULL;
    if (!package || !PyString_Check(package) || !PyString_GET_SIZE(package))
        return NULL;
    if (request->level <= 1)
        return Py_NewRef(package);
    const char *text = PyString_AS_STRING(package), *end = text + strlen(text);
    for (int level = 1; end && level < request->level; level++)
        end = memrchr(text, '.', (size_t)(end - text));
    return end ? PyString_FromStringAndSize(text, end - text) : NULL;
}

static PyObject *joined(PyObject *base, const char *name, size_t length)
{
    size_t start = (size_t)PyString_GET_SIZE(base) + 1;
    PyObject *result = PyString_FromStringAndSize(NULL, (Py_ssize_t)(start + length));
    if (!result)
        return NULL;
    char *out = mempcpy(PyString_AS_STRING(result), PyString_AS_STRING(base), start - 1);
    *out++ = '.';
    memcpy(out, name, length);
    return result;
}

PyObject *name_in_package(PyObject *package, PyObject *name)
{
    PyObject *whole =
        package ? joined(package, PyString_AS_STRING(name), (size_t)PyString_GET_SIZE(name)) : NULL;
    if (!whole)
        PyErr_Clear();
    return whole;
}

bool request_head_is_in(const struct request *request, PyObject *base)
{
    OWNED name = string_as_bytes(request->name);
    const char *text = name ? PyString_AS_STRING(name) : "";
    OWNED head = joined(base, text, strcspn(text, "."));
    OWNED module = dict_item(PyInterpreterState_Get()->modules, head);
    return is_something(module);
}

/* At level -1 it goes by what sys.modules holds, so it is right once the import has worked. */
PyObject *resolve(const struct request *request)
{
    OWNED name = string_as_bytes(request->name);
    OWNED base = name ? request_base(request) : NULL;
    if (!base)
        return request->level > 0 ? NULL : Py_XNewRef(name);
    if (!PyString_GET_SIZE(name))
        return Py_NewRef(base);
    if (request->level < 0 && !request_head_is_in(request, base))
        return Py_NewRef(name);
    return name_in_package(base, name);
}
