/* Works out what a relative import means, by CPython's rules but without running any code. */
#ifndef IMPORTTRACE_HOOK_SPANS_RESOLVE_H
#define IMPORTTRACE_HOOK_SPANS_RESOLVE_H

#include "hook/site.h"

struct request {
    PyObject *name;
    int level;
    bool name_has_dots; /* import_module takes the name with its dots, and the package */
    PyObject *context;  /* that package, or else the importer's globals */
};

/* Without the dots of its level. */
struct text request_name(const struct request *request);

/* A new reference to what a relative import takes as its package, or NULL. */
PyObject *request_package(const struct request *request, const char **source);

/* A new reference to `package.name`, or NULL with no exception set. */
PyObject *name_in_package(PyObject *package, PyObject *name);

/* A new reference to the absolute name, or NULL. The reader works that out for each import, so this
 * is for the few that need it in the process. */
PyObject *resolve(const struct request *request);

#endif
