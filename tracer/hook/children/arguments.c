#include "hook/children/arguments.h"

#include "hook/peek.h"

static void *keep(struct copies *copies, void *block)
{
    void **blocks = block ? realloc(copies->blocks, (copies->count + 1) * sizeof *blocks) : NULL;
    if (!blocks) {
        free(block);
        return NULL;
    }
    copies->blocks = blocks;
    return blocks[copies->count++] = block;
}

void copies_free(struct copies *copies)
{
    for (size_t i = 0; i < copies->count; i++)
        free(copies->blocks[i]);
    free(copies->blocks);
}

static PyObject *slot_of(PyObject *object, PyObject *name)
{
    PyObject *slot = _PyType_Lookup(Py_TYPE(object), name);
    PyObject *value = slot && Py_IS_TYPE(slot, &PyMemberDescr_Type)
                          ? Py_TYPE(slot)->tp_descr_get(slot, object, NULL)
                          : NULL;
    PyErr_Clear();
    return value;
}

const char *copy_path(struct copies *copies, PyObject *path)
{
    if (!path || path == Py_None)
        return NULL;
    /* A pathlib path keeps its text once it has been asked for it. */
    OWNED text = is_string(path) ? Py_NewRef(path) : slot_of(path, NAME("_str"));
    OWNED bytes = is_string(text)       ? PyUnicode_EncodeFSDefault(text)
                  : PyBytes_Check(path) ? Py_NewRef(path)
                                        : NULL;
    PyErr_Clear();
    copies->met_unreadable |= !bytes;
    return bytes ? keep(copies, strdup(PyBytes_AS_STRING(bytes))) : NULL;
}

const char **copy_words(struct copies *copies, PyObject *sequence)
{
    Py_ssize_t count = peek_length(sequence);
    const char **words = keep(copies, calloc((size_t)count + 1, sizeof *words));
    for (Py_ssize_t i = 0; words && i < count; i++) {
        OWNED item = peek_item(sequence, i);
        words[i] = copy_path(copies, item) ?: "";
    }
    return words;
}

PyObject *environment_dict(PyObject *mapping)
{
    if (!mapping || PyDict_CheckExact(mapping))
        return Py_XNewRef(mapping);
    OWNED data = strcmp(Py_TYPE(mapping)->tp_name, "_Environ") == 0
                     ? peek_attribute(mapping, NAME("_data"))
                     : NULL;
    return data && PyDict_CheckExact(data) ? Py_NewRef(data) : NULL;
}

const char **copy_environment(struct copies *copies, PyObject *environment)
{
    if (environment && (PyList_Check(environment) || PyTuple_Check(environment)))
        return copy_words(copies, environment);
    OWNED dict = environment_dict(environment);
    OWNED items = dict ? PyDict_Items(dict) : NULL;
    PyErr_Clear();
    if (!items)
        return (const char **)environ;
    const char **settings = keep(copies, calloc((size_t)peek_length(items) + 1, sizeof *settings));
    for (Py_ssize_t i = 0; settings && i < peek_length(items); i++) {
        PyObject *item = PyList_GET_ITEM(items, i);
        const char *name = copy_path(copies, PyTuple_GET_ITEM(item, 0));
        const char *value = copy_path(copies, PyTuple_GET_ITEM(item, 1));
        char *setting;
        settings[i] = "";
        if (name && value && asprintf(&setting, "%s=%s", name, value) >= 0)
            settings[i] = keep(copies, setting) ?: "";
    }
    return settings;
}

static bool add(PyObject *environment, const char *setting)
{
    const char *equals = strchr(setting, '=');
    if (PyList_Check(environment)) {
        OWNED item = PyBytes_FromString(setting);
        return item && PyList_Append(environment, item) == 0;
    }
    OWNED name = equals ? PyBytes_FromStringAndSize(setting, equals - setting) : NULL;
    OWNED value = name ? PyBytes_FromString(equals + 1) : NULL;
    return value && PyDict_SetDefault(environment, name, value);
}

PyObject *environment_with(const char **environment, const char *setting, bool as_list)
{
    size_t name = strcspn(setting, "=") + 1;
    OWNED result = as_list ? PyList_New(0) : PyDict_New();
    bool whole = result != NULL;
    for (; whole && environment && *environment; environment++)
        whole = strncmp(*environment, setting, name) == 0 || add(result, *environment);
    whole = whole && add(result, setting);
    PyErr_Clear();
    return whole ? Py_NewRef(result) : NULL;
}

void environment_remove(const char *variable)
{
    unsetenv(variable);
    /* os.environ keeps its items in this dict. */
    OWNED posix = peek_module("posix");
    OWNED variables = dict_item(peek_namespace(posix), NAME("environ"));
    OWNED name = PyBytes_FromString(variable);
    if (variables && name && PyDict_Check(variables))
        PyDict_DelItem(variables, name);
    PyErr_Clear();
}
