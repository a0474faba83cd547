/* What a trace does not hold, and the caller looks up. Paths are absolute. Each function gives
 * NULL for what it cannot read, and its results last as long as the file system does. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_FILE_SYSTEM_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_FILE_SYSTEM_H

#include "trace/model.h"

struct file_system {
    /* In strcmp order. The names of folders end in "/". */
    const struct string_list *(*names_in)(struct file_system *self, const char *folder);

    const struct string_list *(*lines_of)(struct file_system *self, const char *file);

    /* The functions that a shared library exports whose names look like a module's init function.
     */
    const struct string_list *(*init_functions_of)(struct file_system *self, const char *library);

    /* With symbolic links resolved. */
    const char *(*real_path)(struct file_system *self, const char *path);

    /* Another run of the same command. */
    const struct trace *(*other_run)(struct file_system *self);
};

#endif
