/* Puts the editor's patches on trial. */
#ifndef IMPORTTRACE_CLI_FIX_EDITS_H
#define IMPORTTRACE_CLI_FIX_EDITS_H

#include "cli/fix/session.h"

/* Chooses among the edits that the editor can make, and puts them on trial. With none, the
 * session's patch is NULL. */
bool edits_plan(struct session *session);

/* Puts the chosen names of these statements on trial. */
bool edits_try(struct session *session, struct name *const *statements, size_t count);

#endif
