/* Whose code a module or a file is. */
#ifndef IMPORTTRACE_ANALYSIS_OWNER_H
#define IMPORTTRACE_ANALYSIS_OWNER_H

#include "base/paths.h"
#include "trace/model.h"

enum owner {
    OWNER_UNKNOWN,
    OWNER_USER,
    OWNER_INSTALLED,
    OWNER_STDLIB,
    OWNER_COUNT
};

/* unknown, user, installed, stdlib */
extern const char *const owner_names[OWNER_COUNT];

/* Either of `module` and `file` may be NULL. */
enum owner owner_of(const struct process *process, const char *module, const char *file);

/* The part of `file` below where it is installed, or below the standard library; else NULL. */
const char *library_relative(const struct process *process, const char *file);

/* Whether `file` is the import system's own code. */
bool is_importlib_file(const char *file);

#endif
