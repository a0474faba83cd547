/* Finds the files of an install. Only glibc's glob has braces, so alternatives come as a list. */
#ifndef IMPORTTRACE_CLI_GLOBS_H
#define IMPORTTRACE_CLI_GLOBS_H

#include <glob.h>

#include "base/memory.h"

#define GLOBS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The ways from this command's folder to its Python package's: after an install, `make stage` or
 * `pip install --target`. */
#define SITE_GLOBS                                                                                 \
    GLOBS("../lib/python3*/*-packages/", "../lib64/python3*/*-packages/", "../site/", ".././")

/* What matches `folder`, taken literally, then any of `middles`, then `end`. Call globfree. */
glob_t globs_find(struct arena *arena, const char *folder, const char *const *middles,
                  const char *end);

#endif
