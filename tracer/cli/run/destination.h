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

    struct lookup earlier;      /* the files that were there before */
    const char **earlier_files; /* their names now, after destination_scan */
    size_t earlier_count;
    const char **files; /* this run's, after destination_scan */
    size_t file_count;
};

/* TMPDIR or /tmp, absolute. */
const char *temporary_root(void);

/* A new private directory, with a "/" at its end. NULL after an error. */
const char *temporary_directory(const char *parent);

/* The same in TMPDIR, for traces. Under sudo it is the user's, so keep no code in it. */
const char *temporary_trace_directory(void);

/* Makes sure that a trace can be written to `path`, and notes what is there already. If not, it
 * prints the error. */
bool destination_prepare(struct destination *destination, const char *path);

/* Notes the traces that are there `before` the run, or else collects the run's own. */
void destination_scan(struct destination *destination, bool before);

#endif
