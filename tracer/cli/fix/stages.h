/* The stages of `fix`, in order. Each has a file of its own. */
#ifndef IMPORTTRACE_CLI_FIX_STAGES_H
#define IMPORTTRACE_CLI_FIX_STAGES_H

#include "cli/fix/session.h"

/* Runs and traces the unedited command, and refuses one that cannot be worked with. */
bool fix_baseline(struct session *session);

/* Chooses, tries and drops edits until all the checks pass. The patch is NULL if none is left. */
bool fix_search(struct session *session);

/* Times both sides, and fills in the result. */
bool fix_summarise(struct session *session);

/* Replaces every edited file, or none. */
bool fix_write(struct session *session);

/* False if a file has changed since the start, so that the patch would undo that. */
bool fix_files_are_unchanged(struct session *session);

#endif
