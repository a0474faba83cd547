/* What a trace does not hold, and the caller looks up. Paths are absolute. Each function gives
 * NULL for what it cannot read, and its results last as long as the file system does. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_FILE_SYSTEM_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_FILE_SYSTEM_H

#include "trace/model.h"

enum path_query {
    QUERY_NAMES, /* in a folder, in strcmp order; those of folders end in "/" */
    QUERY_LINES,
    QUERY_INIT_FUNCTIONS, /* what a shared library exports that looks like one */
    QUERY_REAL_PATH       /* one item, with symbolic links resolved */
};

struct file_system {
    const struct string_list *(*read)(struct file_system *self, enum path_query query,
                                      const char *path);

    /* Another run of the same command. */
    const struct trace *(*other_run)(struct file_system *self);
};

#endif
