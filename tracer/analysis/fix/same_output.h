/* Whether an output is the same as that of unedited runs, allowing for what varies between them. */
#ifndef IMPORTTRACE_ANALYSIS_FIX_SAME_OUTPUT_H
#define IMPORTTRACE_ANALYSIS_FIX_SAME_OUTPUT_H

#include "base/memory.h"

/* NULL if it is; else a clause that quotes the first difference. There is at least one sample.
 * Line numbers of Python files do not count, since edits move the lines that warnings name. */
const char *output_difference(struct arena *arena, const char *const *samples, size_t sample_count,
                              const char *output);

#endif
