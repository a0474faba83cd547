/* The baseline file: a header, then the name of one module to a line. docs/commands/check.md has
 * the format. */
#ifndef IMPORTTRACE_CLI_BASELINE_H
#define IMPORTTRACE_CLI_BASELINE_H

#include "analysis/compare/check.h"

/* These print the error and return false. */

/* `path` may also be a TRACE. The caller frees `names`, even after an error. */
bool baseline_read(struct baseline *baseline, const char *path);

/* It overwrites nothing but a baseline. */
bool baseline_write(const struct run_set *run_set, const char *path);

#endif
