/* Lends the recorder to interpreters that do not have importtrace installed, through a temporary
 * directory on PYTHONPATH. tracer/python/importtrace/_site_shim.py is the other half. */
#ifndef IMPORTTRACE_CLI_RUN_SITE_SHIM_H
#define IMPORTTRACE_CLI_RUN_SITE_SHIM_H

#include <stdbool.h>

#include "base/notes.h"
#include "cli/command.h"

/* Starts as {0}, which means that there is no shim. */
struct site_shim {
    const char *directory;
    const char *site; /* where the importtrace package is installed */

    /* After site_shim_collect: sentences on the interpreters that were traced late, or not at all.
     */
    struct notes notes;
};

/* Whether that interpreter is known to have the recorder installed. */
bool site_shim_is_needless(const char *python);

/* Creates the shim's folder. On failure, prints the error and returns false. */
bool site_shim_open(struct site_shim *site_shim);

/* These two are for the process that is about to become the command. The first lets its recorder
 * lend to the Pythons that it starts, and the second sets PYTHONPATH. */
void site_shim_offer(const struct site_shim *site_shim);
void site_shim_export(const struct site_shim *site_shim);

void site_shim_collect(struct site_shim *site_shim);

void site_shim_close(struct site_shim *site_shim);

#endif
