/* Moves earlier runs to a sub-directory, where they are kept but no longer read with the new one.
 */
#ifndef IMPORTTRACE_CLI_RUN_EARLIER_H
#define IMPORTTRACE_CLI_RUN_EARLIER_H

#include "cli/run/destination.h"

/* These say what they moved. After an error they print it and return false. */

/* Moves aside the run-1/, run-2/... of an earlier --repeat, which would be read instead of the new
 * traces. */
bool earlier_repeats_set_aside(const char *directory);

/* Moves aside the traces that an earlier `run` of the same command left. Call it once the new run
 * has left its own. */
bool earlier_run_set_aside(struct destination *destination, const char *digest);

/* After a run that left no trace, moves aside whatever would be read in its place, whichever
 * command made it. */
bool earlier_traces_set_aside(const char *path, bool directory);

#endif
