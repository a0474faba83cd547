/* What the names in `from module import names` turned out to be. */
#ifndef IMPORTTRACE_HOOK_SPANS_FROMLIST_H
#define IMPORTTRACE_HOOK_SPANS_FROMLIST_H

#include "hook/spans/resolve.h"

/* Writes `submodules`, and `missing` too if the caller is about to bind the names. Gives
 * whether it wrote `missing`. */
bool fromlist_write_outcome(struct writer *writer, PyObject *module, const struct request *request,
                            PyObject *fromlist, bool binds_names);

#endif
