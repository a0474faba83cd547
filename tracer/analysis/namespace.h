/* A namespace package, such as `google`, is several people's code under one name. */
#ifndef IMPORTTRACE_ANALYSIS_NAMESPACE_H
#define IMPORTTRACE_ANALYSIS_NAMESPACE_H

#include "analysis/analysis.h"
#include "analysis/ranking.h"

/* The first ordinary packages and modules below it, each added up as a package of its own, in
 * the given order. There are none for an ordinary package. */
const struct package **namespace_parts(struct arena *arena, const struct analysis *analysis,
                                       const struct package *package, enum measure order,
                                       size_t *count);

#endif
