/* Pairs the statements of a body before and after an edit. Lines move, and the old source is
 * usually gone, so it goes by their order, their callees and their times. */
#ifndef IMPORTTRACE_ANALYSIS_COMPARE_ALIGNMENT_H
#define IMPORTTRACE_ANALYSIS_COMPARE_ALIGNMENT_H

#include "analysis/compare/body_set.h"

/* For each part of `old`, the part of `new` that it became, or NULL. The caller frees the array. */
const struct measured_part **parts_align(const struct measured_body *old,
                                         const struct measured_body *new);

#endif
