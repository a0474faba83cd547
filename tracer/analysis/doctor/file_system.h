/* What a trace does not hold, and the caller looks up. Paths are absolute. Each function gives
 * NULL for what it cannot read, and its results last as long as the file system does. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_FILE_SYSTEM_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_FILE_SYSTEM_H

#include <cjson/cJSON.h>

#include "trace/model.h"

enum path_query {
    QUERY_NAMES, /* in a folder, in strcmp order; those of folders end in "/" */
    QUERY_LINES,
    QUERY_REAL_PATH, /* one item, with symbolic links resolved */
    QUERY_MEMBERS,   /* of a zip file */

    /* Of a shared library, in strcmp order. */
    QUERY_EXPORTS,
    QUERY_INIT_FUNCTIONS, /* the exports that look like one */
    QUERY_NEEDED,         /* libraries */
    QUERY_RUN_PATH,       /* where it looks for those, with colons between folders */
    QUERY_VERSIONS        /* of symbols, that it defines */
};

struct file_head {
    int64_t size, modified;  /* in bytes and Unix seconds */
    unsigned char bytes[64]; /* zero past the end of the file */
};

struct file_system {
    const struct string_list *(*read)(struct file_system *self, enum path_query query,
                                      const char *path);

    /* False unless it is a regular file that can be read. */
    bool (*head)(const char *path, struct file_head *head);

    /* Another run of the same command. */
    const struct trace *(*other_run)(struct file_system *self);

    /* The reply of _source, which the caller deletes; or NULL, with the reason in `why`. */
    cJSON *(*ask)(struct file_system *self, const cJSON *request, const char **why);

    const char *command_path; /* the PATH of the user who asks, or NULL */
};

#endif
