/* Signs in the import graph that a statement may matter although no code needs its names. `gone`
 * has a flag for each vertex that would go. */
#ifndef IMPORTTRACE_ANALYSIS_DEFERRAL_DOUBTS_H
#define IMPORTTRACE_ANALYSIS_DEFERRAL_DOUBTS_H

#include "analysis/deferral/deferral.h"

/* Whether an import that nothing reads may be there to load a plugin. */
bool may_load_plugin(const struct deferral *deferral, const bool *gone,
                     const struct statement *statement);

/* For a module whose function ran although no code named it: whether its caller may be one that
 * stays. */
bool may_be_called_back(const struct deferral *deferral, const bool *gone,
                        const struct module *module);

/* Whether the statement, or a module that goes, imports something that another machine may lack: a
 * library, or a compiled part of the standard one. */
bool may_fail(const struct deferral *deferral, const bool *gone, const struct statement *statement);

#endif
