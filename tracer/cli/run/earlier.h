/* Moves earlier runs to a sub-directory, where they are kept but no longer read with the new one.
 */
#ifndef IMPORTTRACE_CLI_RUN_EARLIER_H
#define IMPORTTRACE_CLI_RUN_EARLIER_H

#include "cli/run/destination.h"

/* These say what they moved. After an error they print it and return false. */

/* The run-1/, run-2/... of a --repeat, which would be read instead of the new traces. */
bool earlier_repeats_set_aside(const char *directory);

/* The traces that a `run` of the same command left. Call it once the new run has left its own. */
bool earlier_run_set_aside(struct destination *destination, const char *digest);

/* After a run that left no trace: whatever would be read in its place, of any command. */
bool earlier_traces_set_aside(const char *path, bool directory);

#endif
