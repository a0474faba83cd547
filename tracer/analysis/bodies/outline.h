/* Where a file's top-level statements begin and end, and their shapes. Python's parser would take
 * seconds over the files of one large program, and this needs only strings, brackets and
 * indentation. */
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

/* Lines `first` to `last`, counted from 1, as they may be shown: without comments, and with an
 * ellipsis for all that is inside a string literal. `first` must be outside any statement, or start
 * one. Blank before cutting or joining lines, since a piece cannot tell whether it is in a string.
 *
 *     KEY = sign(f"{user}:pw", """  # ours      KEY = sign(f"…", """
 *     hunter2""", 3)                            …""", 3)
 */
const struct string_list *outline_shapes(struct arena *arena, const struct string_list *source,
                                         size_t first, size_t last);

#endif
