/* Undoes what one run of a command does to the user's source files, and with the edited text. A
 * file that the command does not write is never touched, so the user may go on working. */
#ifndef IMPORTTRACE_CLI_FIX_GUARD_H
#define IMPORTTRACE_CLI_FIX_GUARD_H

#include "cli/fix/session.h"

/* Starts with only `session` and `patch` set. */
struct guard {
    struct session *session;
    const cJSON *patch;   /* whose edits the run may see, or NULL */
    struct strings paths; /* its arena holds the rest too */
    struct lookup by_path;
    struct written_file **files;
    size_t count;
};

/* A write_listener: remembers a source file as it is before the command changes it. */
void guard_before_write(void *guard, const char *path);

/* When the run has ended: puts the sources back. If the command has read edited text, it also looks
 * for that in the other files that were written. It frees the guard. */
void guard_finish(struct guard *guard, bool has_read_edits);

#endif
