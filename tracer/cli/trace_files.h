/* The files that several TRACE operands stand for, to be read one at a time. */
#ifndef IMPORTTRACE_CLI_TRACE_FILES_H
#define IMPORTTRACE_CLI_TRACE_FILES_H

#include "trace/read/reader.h"

struct listed_file {
    const char *path;
    bool named;      /* by the user, and not found in a directory */
    bool rereadable; /* it is no pipe */
};

/* Files that are read together, because their processes may be parents and children of each
 * other. */
struct trace_group {
    const char *directory; /* NULL for the files that were named one by one */
    struct listed_file *files;
    size_t count;
};

/* A group for each directory and each of its repeated runs, and one for the other operands. */
struct trace_group *trace_groups(struct arena *arena, char *const *operands, size_t *count);

/* Reads the file. Returns NULL with an empty message if it was found in a directory and is not a
 * trace. */
struct trace *listed_file_read(const struct listed_file *file, struct read_error *error);

#endif
