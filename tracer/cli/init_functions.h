/* The modules' init functions that a shared library exports. The command reads the one table
 * itself, because it has to build where libelf is absent. */
#ifndef IMPORTTRACE_CLI_INIT_FUNCTIONS_H
#define IMPORTTRACE_CLI_INIT_FUNCTIONS_H

#include <stdbool.h>

#include "base/memory.h"

struct init_functions {
    const char **names; /* the caller frees the array; the names are in the arena */
    size_t count;
};

/* Finds PyInit_ and PyModExport_ functions, C++-mangled ones too. False, with nothing to free,
 * unless `image` is an ELF file for this kind of machine with a table of dynamic symbols. */
bool init_functions_read(const void *image, size_t size, struct arena *arena,
                         struct init_functions *found);

#endif
