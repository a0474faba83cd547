/* A module that has an effect must load on time, but the modules through which it
 * loaded need not. The statement that is deferred gives way to a bare import of that module:
 *
 *     from .editor import Editor      becomes      import app.settings */
#ifndef IMPORTTRACE_ANALYSIS_DEFERRAL_HOIST_H
#define IMPORTTRACE_ANALYSIS_DEFERRAL_HOIST_H

#include "analysis/deferral/deferral.h"

/* Has the module load that way from now on. False if it cannot, or if that was tried already. */
bool hoist(struct deferral *deferral, const struct module *module);

/* The statement's span, if the bare import of that hoisted module takes its place. Otherwise NULL.
 */
const struct span *hoist_place(const struct deferral *deferral, const struct module *module,
                               const struct statement *statement);

/* Leaves the statements above any hoisted module that a trial did not load. True if any. */
bool hoist_leave_missing(struct deferral *deferral, const struct profile *trial);

#endif
