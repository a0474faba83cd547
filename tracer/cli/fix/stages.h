/* The stages of `fix`, in order. Each has a file of its own. */
#ifndef IMPORTTRACE_CLI_FIX_STAGES_H
#define IMPORTTRACE_CLI_FIX_STAGES_H

#include "cli/fix/session.h"

/* Runs and traces the unedited command, and refuses one that cannot be worked with. */
bool fix_baseline(struct session *session);

/* Chooses, tries and drops edits until all the checks pass. The patch is NULL if none is left. */
bool fix_search(struct session *session);

/* The stages from here on take the first session, and act for all the commands. */

/* Gives each session the same patch, with the edits of all that every command's checks allow. */
bool fix_join(struct session *first);

/* Sets `fast_patch` if the edit of --fast-exit loses nothing, and otherwise says why not. */
bool fix_try_fast_exit(struct session *session);

/* Drops the deferrals if they speed up none of the commands. */
bool fix_time(struct session *session);

/* Fills in the rest of the result. */
bool fix_summarise(struct session *session);

/* Replaces every edited file, or none. */
bool fix_write(struct session *session);

/* False if a file has changed since the start, so that the patch would undo that. */
bool fix_files_are_unchanged(struct session *session);

#endif
