/* Has the source editor make the edits that the model calls for. */
#ifndef IMPORTTRACE_CLI_FIX_EDITS_H
#define IMPORTTRACE_CLI_FIX_EDITS_H

#include "cli/fix/session.h"

/* Chooses among the edits that the editor can make, and puts them on trial. With none, the
 * session's patch is NULL. */
bool edits_plan(struct session *session);

/* The first name of each statement that has a chosen one. */
struct name **edits_statements(const struct session *session, size_t *count);

/* Puts the chosen names of these statements on trial. Each of the patch's `targets` gains `file`,
 * `line` and `module` as they were asked for, and the `statement`'s index. */
bool edits_try(struct session *session, struct name *const *statements, size_t count);

#endif
