/* A trace that was given a file's name has its children's traces beside it, where they are not
 * read. */
#ifndef IMPORTTRACE_CLI_SIBLINGS_H
#define IMPORTTRACE_CLI_SIBLINGS_H

#include "analysis/compare/run_set.h"

/* The path of one such trace, or NULL. */
const char *siblings_find_child(const struct run_set *run_set);

#endif
