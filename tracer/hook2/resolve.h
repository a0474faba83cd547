/* What level -1 adds to hook/spans/resolve.h. */
#ifndef IMPORTTRACE_HOOK2_RESOLVE_H
#define IMPORTTRACE_HOOK2_RESOLVE_H

#include "hook/spans/resolve.h"

/* A new reference to the name of the package that it resolves against, or NULL if there is none. */
PyObject *request_base(const struct request *request);

/* Whether sys.modules has the first part of its name as a module of that package. */
bool request_head_is_in(const struct request *request, PyObject *base);

#endif
