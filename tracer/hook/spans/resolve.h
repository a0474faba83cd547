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

/* The objects are owned, and NULL where resolving did not get that far. */
struct resolution {
    PyObject *written, *package, *base, *absolute;
    const char *source, *reason;
};

struct resolution resolve(const struct request *request);
void resolution_release(struct resolution *resolution);

/* Writes the members of a `resolve` event. */
void resolution_write(struct writer *writer, const struct resolution *resolution, int level);

#endif
