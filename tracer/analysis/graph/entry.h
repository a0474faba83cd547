/* The imports that only start the program. Removing one saves nearly all, and is no advice. */
#ifndef IMPORTTRACE_ANALYSIS_GRAPH_ENTRY_H
#define IMPORTTRACE_ANALYSIS_GRAPH_ENTRY_H

#include "analysis/analysis.h"

/* A flag for each statement: the entry script's import of the rest of its own code, if it imports
 * nothing else outside the standard library, and so on down. The caller frees the array. */
bool *entry_statements(const struct analysis *analysis);

#endif
