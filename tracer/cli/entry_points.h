/* The module entry points that a shared library exports. The command reads the one table itself,
 * because it has to build where libelf is absent. */
#ifndef IMPORTTRACE_CLI_ENTRY_POINTS_H
#define IMPORTTRACE_CLI_ENTRY_POINTS_H

#include <stdbool.h>

#include "base/memory.h"

struct entry_points {
    const char **names; /* the caller frees the array; the names are in the arena */
    size_t count;
};

/* Finds PyInit_ and PyModExport_ functions, C++-mangled ones too. False, with nothing to free,
 * unless `image` is an ELF file for this kind of machine with a table of dynamic symbols. */
bool entry_points_read(const void *image, size_t size, struct arena *arena,
                       struct entry_points *found);

#endif
