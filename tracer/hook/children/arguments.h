/* Copies a command out of Python's objects, without running any of the program's code. */
#ifndef IMPORTTRACE_HOOK_CHILDREN_ARGUMENTS_H
#define IMPORTTRACE_HOOK_CHILDREN_ARGUMENTS_H

#include "hook/compat/compat.h"

/* Starts as {0}. It owns every string and array that the functions below give. */
struct copies {
    void **blocks;
    size_t count;
    bool met_unreadable;
};

void copies_free(struct copies *copies);

/* Of a str, bytes or pathlib path. NULL for anything else. */
const char *copy_path(struct copies *copies, PyObject *path);

/* Of a list or a tuple. It ends in NULL, and is NULL only if memory ran out. */
const char **copy_words(struct copies *copies, PyObject *sequence);

/* The dict that is, or is inside, a mapping of variables. NULL for any other kind of mapping. */
PyObject *environment_dict(PyObject *mapping);

/* NAME=VALUE for each variable of a list or a mapping. Anything else gives this process's own. */
const char **copy_environment(struct copies *copies, PyObject *environment);

/* A new list of NAME=VALUE, or else a new dict, with one variable set. NULL if that fails. */
PyObject *environment_with(const char **environment, const char *setting, bool as_list);

/* From this process, and from os.environ. */
void environment_remove(const char *variable);

#endif
