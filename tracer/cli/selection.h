/* The modules and statements that the user names with --without. */
#ifndef IMPORTTRACE_CLI_SELECTION_H
#define IMPORTTRACE_CLI_SELECTION_H

#include "cli/input.h"

/* Starts as {0}. */
struct selection {
    const struct module **modules;
    size_t module_count;
    const struct statement **statements;
    size_t statement_count;
};

/* Adds a MODULE, or the statements at FILE:LINE. FILE may be the end of a path.
 * Prints the error if there is no match, or if several files match. */
bool selection_add(struct selection *selection, const struct input *input, const char *text);

#endif
