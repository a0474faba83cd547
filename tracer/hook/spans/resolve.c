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

static PyObject *find_package(PyObject *globals, const char **source)
{
    *source = SOURCE_PACKAGE;
    OWNED package = dict_item(globals, NAME("__package__"));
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

static const char *climb(struct resolution *resolution, PyObject *tail, int level)
{
    if (!is_string(resolution->package))
        return resolution->package && resolution->package != Py_None ? REASON_BAD_PACKAGE
                                                                     : REASON_NO_PARENT;
    Py_ssize_t end = PyUnicode_GET_LENGTH(resolution->package);
    if (end == 0)
        return REASON_NO_PARENT;
    for (int climbed = 1; climbed < level; climbed++) {
        end = last_dot(resolution->package, end);
        if (end < 0)
            return REASON_BEYOND_TOP_LEVEL;
    }
    resolution->base = PyUnicode_Substring(resolution->package, 0, end);
    if (resolution->base)
        resolution->absolute = PyUnicode_GET_LENGTH(tail)
                                   ? PyUnicode_FromFormat("%U.%U", resolution->base, tail)
                                   : Py_NewRef(resolution->base);
    return NULL;
}

static PyObject *with_dots(PyObject *name, int level)
{
    OWNED dots = PyUnicode_New(Py_MIN(level, TEXT_MOST_CHARACTERS + 1), '.');
    if (!dots)
        return NULL;
    memset(PyUnicode_DATA(dots), '.', (size_t)PyUnicode_GET_LENGTH(dots));
    return PyUnicode_Concat(dots, name);
}

struct resolution resolve(const struct request *request)
{
    struct resolution resolution = {0};
    if (!is_string(request->name))
        return resolution;
    /* An exact str, so that using it as a key runs none of a subclass's code. */
    OWNED name = PyUnicode_FromObject(request->name);
    if (name && request->level == 0) {
        resolution.written = Py_NewRef(name);
        resolution.absolute = Py_NewRef(name);
        return resolution;
    }
    OWNED tail = name && request->name_has_dots
                     ? PyUnicode_Substring(name, request->level, PyUnicode_GET_LENGTH(name))
                     : Py_XNewRef(name);
    if (tail) {
        resolution.source = SOURCE_ARGUMENT;
        resolution.written = with_dots(tail, request->level);
        resolution.package = request->name_has_dots
                                 ? Py_XNewRef(request->context)
                                 : find_package(request->context, &resolution.source);
        resolution.reason = climb(&resolution, tail, request->level);
    }
    PyErr_Clear();
    return resolution;
}

void resolution_release(struct resolution *resolution)
{
    Py_CLEAR(resolution->written);
    Py_CLEAR(resolution->package);
    Py_CLEAR(resolution->base);
    Py_CLEAR(resolution->absolute);
}

void resolution_write(struct writer *writer, const struct resolution *resolution, int level)
{
    writer_integer(writer, KEY_LEVEL, level);
    writer_text(writer, KEY_PACKAGE, peek_text(resolution->package));
    writer_string(writer, KEY_SOURCE, resolution->source);
    writer_text(writer, KEY_BASE, peek_text(resolution->base));
    writer_text(writer, KEY_RESULT, peek_text(resolution->absolute));
    writer_string(writer, KEY_REASON, resolution->reason);
}
