/* Opens a TRACE: a file, "-" for standard input, or a directory with a file for each process. */
#ifndef IMPORTTRACE_TRACE_READ_READER_H
#define IMPORTTRACE_TRACE_READ_READER_H

#include <limits.h>
#include <stdio.h>

#include "trace/read/twins.h"

/* Names the file and the cause. */
struct read_error {
    char message[PATH_MAX + 512];
};

/* NULL on failure. In a directory, sub-directories and files of other kinds are skipped. */
struct trace *trace_read(const char *path, struct read_error *error);

/* The same, but a large directory's processes are folded, as twins.h describes. */
struct trace *trace_read_folded(const char *path, figures_finder *find_figures,
                                struct read_error *error);

/* Reads a folded process again, and puts the whole one in its place. After a failure the trace can
 * only be freed. */
bool trace_unfold(struct trace *trace, const struct process *process, struct read_error *error);

/* Like trace_read, for one or more files, read as if they made up a directory. */
struct trace *trace_read_files(const char *const *paths, size_t count, struct read_error *error);

/* Reads one file of a directory. For a file that trace_read would skip, returns NULL with an empty
 * message, unless the file is named as a recorder names its traces. */
struct trace *trace_read_member(const char *path, struct read_error *error);

/* One open file, which must be seekable. */
struct trace *trace_read_stream(FILE *stream, const char *name, struct read_error *error);

/* Paths for trace_read. */
struct runs {
    const char **paths;
    size_t count;
    struct arena arena;
};

/* The sub-directories run-1, run-2... that `run --repeat` writes. If there are none, `path` itself
 * is the one run. */
struct runs runs_list(const char *path);

void runs_free(struct runs *runs);

#endif
