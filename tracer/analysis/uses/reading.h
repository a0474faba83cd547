/* Chooses the statements whose source Python's parser is asked about. A command takes one of these
 * steps before it asks for any verdict, so no verdict depends on what is shown. */
#ifndef IMPORTTRACE_ANALYSIS_USES_READING_H
#define IMPORTTRACE_ANALYSIS_USES_READING_H

#include "analysis/uses/uses.h"

/* For savings_suggest: the items of the ranking that save a notable time. Libraries are read only
 * if uses were recorded, since their source alone can show no import to be deferrable. */
void uses_read_for_suggestions(const struct analysis *analysis, source_reader *reader);

/* For the ranking and the plan: those, and then the rest of the user's own. */
void uses_read_for_ranking(const struct analysis *analysis, source_reader *reader);

/* For statements that the user asked about, whoever owns them. */
void uses_read_statements(const struct analysis *analysis, source_reader *reader,
                          const struct statement *const *statements, size_t count);

#endif
