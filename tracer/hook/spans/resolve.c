#include "hook/spans/resolve.h"

#include "hook/peek.h"

static Py_ssize_t last_dot(PyObject *name, Py_ssize_t before)
{
    return PyUnicode_FindChar(name, '.', 0, before, -1);
}

static PyObject *package_of(PyObject *name, bool is_package)
{
    if (!is_string(name) || is_package)
        return Py_XNewRef(name);
    return PyUnicode_Substring(name, 0, Py_MAX(last_dot(name, PyUnicode_GET_LENGTH(name)), 0));
}

static PyObject *package_in(PyObject *globals, const char **source)
{
    *source = SOURCE_PACKAGE;
    OWNED package = dict_item_at(globals, PLACE("__package__"));
    if (is_something(package))
        return Py_NewRef(package);

    *source = SOURCE_SPEC;
    OWNED spec = dict_item(globals, NAME("__spec__"));
    if (is_something(spec)) {
        OWNED parent = peek_attribute(spec, NAME("parent"));
        OWNED name = peek_attribute(spec, NAME("name"));
        OWNED locations = peek_attribute(spec, NAME("submodule_search_locations"));
        return parent ? Py_NewRef(parent) : package_of(name, is_something(locations));
    }

    *source = SOURCE_NAME;
    OWNED name = dict_item(globals, NAME("__name__"));
    OWNED path = dict_item(globals, NAME("__path__"));
    return package_of(name, path != NULL);
}

PyObject *request_package(const struct request *request, const char **source)
{
    *source = SOURCE_ARGUMENT;
    PyObject *package = request->name_has_dots ? Py_XNewRef(request->context)
                                               : package_in(request->context, source);
    if (!package)
        PyErr_Clear();
    return package;
}

struct text request_name(const struct request *request)
{
    struct text name = peek_text(request->name);
    if (name.data && request->name_has_dots) {
        name.data = (const char *)name.data + (size_t)request->level * name.layout;
        name.length -= (unsigned)request->level;
    }
    return name;
}

PyObject *name_in_package(PyObject *package, PyObject *name)
{
    OWNED start = package && name && NAME(".") ? PyUnicode_Concat(package, NAME(".")) : NULL;
    PyObject *whole = start ? PyUnicode_Concat(start, name) : NULL;
    if (!whole)
        PyErr_Clear();
    return whole;
}

static PyObject *join(PyObject *package, PyObject *name, int level, Py_ssize_t dots)
{
    Py_ssize_t end = is_string(package) ? PyUnicode_GET_LENGTH(package) : 0;
    if (end == 0)
        return NULL;
    for (int climbed = 1; end >= 0 && climbed < level; climbed++)
        end = last_dot(package, end);
    OWNED base = end < 0 ? NULL : PyUnicode_Substring(package, 0, end);
    if (!base || PyUnicode_GET_LENGTH(name) == dots)
        return Py_XNewRef(base);
    OWNED tail = PyUnicode_Substring(name, dots, PyUnicode_GET_LENGTH(name));
    return name_in_package(base, tail);
}

PyObject *resolve(const struct request *request)
{
    if (!is_string(request->name))
        return NULL;
    const char *source;
    OWNED package = request->level ? request_package(request, &source) : NULL;
    /* An exact str, so that using it as a key runs none of a subclass's code. */
    PyObject *absolute = request->level ? join(package, request->name, request->level,
                                               request->name_has_dots ? request->level : 0)
                                        : PyUnicode_FromObject(request->name);
    if (!absolute)
        PyErr_Clear();
    return absolute;
}
