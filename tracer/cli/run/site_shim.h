/* Lends the recorder to interpreters that do not have importtrace installed, through a temporary
 * directory on PYTHONPATH. tracer/python/importtrace/_borrow.py is the other half. */
#ifndef IMPORTTRACE_CLI_RUN_SITE_SHIM_H
#define IMPORTTRACE_CLI_RUN_SITE_SHIM_H

#include <stdbool.h>

#include "base/memory.h"

/* Starts as {0}, which lends nothing. */
struct loan {
    const char *directory;
    const char *site; /* where the importtrace package is installed */

    /* After loan_collect: sentences on the interpreters that were traced late, or not at all. */
    const char **notes;
    size_t note_count;
    struct arena arena;
};

/* Whether that interpreter is known to have the recorder installed. */
bool loan_is_needless(const char *python);

/* Prints the error. */
bool loan_open(struct loan *loan);

/* Sets the variable, in the process that is about to become the command. */
void loan_offer(const struct loan *loan);

void loan_collect(struct loan *loan);

void loan_close(struct loan *loan);

#endif
