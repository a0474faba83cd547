#include "hook2/compat/api.h"

#include "hook/peek.h"

void Py_GetArgcArgv(int *count, char ***words);

PyInterpreterState *main_interpreter;

PyObject *string_as_bytes(PyObject *string)
{
    if (!is_string(string) || PyString_Check(string))
        return is_string(string) ? Py_NewRef(string) : NULL;
    return PyUnicode_EncodeUTF8(PyUnicode_AS_UNICODE(string), PyUnicode_GET_SIZE(string), NULL);
}

Py_ssize_t string_find(PyObject *string, int character, Py_ssize_t start, Py_ssize_t end,
                       int direction)
{
    end = Py_MIN(end, (Py_ssize_t)peek_text(string).length);
    for (Py_ssize_t i = direction > 0 ? start : end - 1; i >= start && i < end; i += direction)
        if (PyString_Check(string) ? PyString_AS_STRING(string)[i] == character
                                   : PyUnicode_AS_UNICODE(string)[i] == (Py_UNICODE)character)
            return i;
    return -1;
}

/* The header names the standard library's folder, which has to do. */
PyObject *interpreter_standard_modules(struct text Py_UNUSED(folder))
{
    return NULL;
}

PyObject *interpreter_arguments(void)
{
    int count = 0;
    char **words;
    Py_GetArgcArgv(&count, &words);
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < count; i++) {
        OWNED word = PyString_FromString(words[i]);
        if (word)
            PyList_Append(list, word);
    }
    PyErr_Clear();
    return list;
}

PyObject *sys_object(const char *name)
{
    PyObject *namespace = PyInterpreterState_Get()->sysdict;
    return namespace ? PyDict_GetItemString(namespace, name) : NULL;
}

PyObject *dict_set_default(PyObject *dict, PyObject *key, PyObject *value)
{
    return PyDict_GetItem(dict, key) ?: PyDict_SetItem(dict, key, value) == 0 ? value : NULL;
}
