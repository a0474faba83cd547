/* Where `run` has its traces written, and which of the files there are this run's. */
#ifndef IMPORTTRACE_CLI_RUN_DESTINATION_H
#define IMPORTTRACE_CLI_RUN_DESTINATION_H

#include <stdbool.h>

#include "base/lookup.h"
#include "cli/command.h"

struct destination {
    const char *shown;    /* as the user would write it; a directory ends in "/" */
    const char *absolute; /* the same for the recorder, since the command may change directory */
    bool directory;

    struct lookup earlier; /* the files that were there before */
    size_t earlier_count;
    const char **files; /* this run's, after destination_scan */
    size_t file_count;
};

/* TMPDIR or /tmp, absolute. */
const char *temporary_root(void);

/* A new private directory, with a "/" at its end. NULL after an error. */
const char *temporary_directory(const char *parent);

/* These print the error and return false. */

/* Makes sure that a trace can be written to `path`, and notes what is there already. */
bool destination_prepare(struct destination *destination, const char *path);

/* Moves run-1/, run-2/... of an earlier --repeat to a sub-directory, and says so. Left in place,
 * they would be read with the new traces, or instead of them. */
bool destination_set_runs_aside(const char *directory);

/* Notes the traces that are there `before` the run, or else collects the run's own. */
void destination_scan(struct destination *destination, bool before);

#endif
