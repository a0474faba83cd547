/* The checks of the edits on trial. Each gives NULL if it passes, and else a clause that says what
 * went wrong with them. One that cannot be made calls session_fail too. */
#ifndef IMPORTTRACE_CLI_FIX_CHECKS_H
#define IMPORTTRACE_CLI_FIX_CHECKS_H

#include "cli/fix/trial.h"

/* Notes the output of an unedited run. */
void add_sample(struct session *session, const struct outcome *outcome);

const char *check_status(struct session *session);
const char *check_output(struct session *session);
const char *check_side_output(struct session *session, enum side side);
const char *check_test(struct session *session);

/* Each edited module imports by itself, and each moved name resolves. */
const char *check_imports(struct session *session);

/* The same, for only the module with which that last failed. */
const char *check_failed_import(struct session *session);

/* No module that is missing from a run with the edits changes the others. */
const char *check_effects(struct session *session, const struct profile *edited);

/* Leaves the imports of the deferred modules that change other modules. Returns whether it did. */
bool leave_effects(struct session *session);

#endif
