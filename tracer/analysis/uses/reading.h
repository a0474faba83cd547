/* Has the source of statements read, when a verdict is about to be shown. Each reading starts a
 * Python, so they go in batches. */
#ifndef IMPORTTRACE_ANALYSIS_USES_READING_H
#define IMPORTTRACE_ANALYSIS_USES_READING_H

#include "analysis/graph/savings.h"
#include "analysis/uses/uses.h"

void uses_set_reader(const struct analysis *analysis, source_reader *reader);

/* Reads those that need it. Without a reader it does nothing. */
void uses_read_source(const struct analysis *analysis, const struct statement *const *statements,
                      size_t count);

/* The same for the statements of savings, which are best described afterwards. */
void savings_read_source(const struct analysis *analysis, const struct saving *items, size_t count);

/* Before a whole ranking and a plan are shown, which are too long to read whole: their items that
 * are the user's own, save a notable time, or may be there for an effect. */
void savings_read_notable(const struct analysis *analysis, const struct savings *ranking);

#endif
