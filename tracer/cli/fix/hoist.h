/* A module of the project that has an effect must load on time, but the modules through which it
 * loaded need not. The statement that is deferred gives way to a bare import of that module:
 *
 *     from .editor import Editor      becomes      import app.settings */
#ifndef IMPORTTRACE_CLI_FIX_HOIST_H
#define IMPORTTRACE_CLI_FIX_HOIST_H

#include "cli/fix/session.h"

/* Has the module load that way from now on. False if it cannot, or if that was tried already. */
bool hoist(struct session *session, const struct module *module);

/* Adds `hoisted` to the editor's target: the modules that must be imported in its place. */
void hoist_add_to_target(const struct session *session, cJSON *target,
                         const struct statement *statement);

/* Leaves the statements above any hoisted module that a trial did not load. True if any. */
bool hoist_leave_missing(struct session *session, const struct profile *trial);

#endif
