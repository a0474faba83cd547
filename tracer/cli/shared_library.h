/* The names in a shared library's dynamic tables. The command reads them itself, because it has to
 * build where libelf is absent. */
#ifndef IMPORTTRACE_CLI_SHARED_LIBRARY_H
#define IMPORTTRACE_CLI_SHARED_LIBRARY_H

#include "analysis/doctor/file_system.h"

struct found_names {
    const char **names; /* the caller frees the array; the names are in the arena */
    size_t count;
};

/* Answers one of the queries on a shared library. False, with nothing to free, unless `image` is an
 * ELF file of this word size and byte order with a table of dynamic symbols. */
bool shared_library_read(const void *image, size_t size, enum path_query query, struct arena *arena,
                         struct found_names *found);

#endif
