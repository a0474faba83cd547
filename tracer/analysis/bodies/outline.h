/* Where a file's top-level statements begin and end. Python's parser would take seconds over the
 * files of one large program, and this needs only strings, brackets and indentation. */
#ifndef IMPORTTRACE_ANALYSIS_BODIES_OUTLINE_H
#define IMPORTTRACE_ANALYSIS_BODIES_OUTLINE_H

#include "base/memory.h"
#include "trace/args.h"

struct extent {
    int64_t first, last;
    int64_t decorated; /* the line of the `def` or `class` after its decorators, or 0 */
};

/* In order. Statements that share a line are one. The source is taken to be valid. */
struct extent *outline_of(struct arena *arena, const struct string_list *source, size_t *count);

#endif
