/* The attributes of sys that 3.9 lacks, worked out there. */
#include "hook/compat/internals.h"

#include <dirent.h>

#if PYTHON(10)
PyObject *interpreter_arguments(void)
{
    return Py_XNewRef(PySys_GetObject("orig_argv"));
}

PyObject *interpreter_standard_modules(struct text Py_UNUSED(folder))
{
    return Py_XNewRef(PySys_GetObject("stdlib_module_names"));
}
#else
static void append(PyObject *list, PyObject *new_item)
{
    if (list && new_item)
        PyList_Append(list, new_item);
    Py_XDECREF(new_item);
    PyErr_Clear();
}

PyObject *interpreter_arguments(void)
{
    int count;
    wchar_t **words;
    Py_GetArgcArgv(&count, &words);
    PyObject *list = PyList_New(0);
    for (int i = 0; i < count; i++)
        append(list, PyUnicode_FromWideChar(words[i], -1));
    return list;
}

/* Like later versions, it leaves out the tests and what a distributor adds. */
static bool is_standard_module(const char *file, size_t stem)
{
    const char *end = file + stem;
    return stem && (!*end || strcmp(end, ".py") == 0 || strstr(end, ".so")) &&
           !memchr(file, '-', stem) && strcmp(file, "test") != 0 && strncmp(file, "__p", 3) != 0 &&
           strcmp(file, "sitecustomize.py") != 0;
}

static void add_modules_in(PyObject *names, const char *folder, const char *below)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, below);
    DIR *listing = opendir(path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        size_t stem = strcspn(entry->d_name, ".");
        if (is_standard_module(entry->d_name, stem))
            append(names, PyUnicode_FromStringAndSize(entry->d_name, (Py_ssize_t)stem));
    }
    closedir(listing);
}

PyObject *interpreter_standard_modules(struct text folder)
{
    char *path = folder.length ? text_to_string(folder) : NULL;
    OWNED names = path ? PyList_New(0) : NULL;
    for (const struct _inittab *entry = PyImport_Inittab; names && entry->name; entry++)
        if (strcmp(entry->name, "__main__") != 0)
            append(names, PyUnicode_FromString(entry->name));
    if (names) {
        add_modules_in(names, path, "");
        add_modules_in(names, path, "lib-dynload");
    }
    free(path);
    PyObject *set = names ? PyFrozenSet_New(names) : NULL;
    PyErr_Clear();
    return set;
}
#endif
