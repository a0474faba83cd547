/* What the files of this folder share. */
#ifndef IMPORTTRACE_ANALYSIS_BODIES_PARTS_H
#define IMPORTTRACE_ANALYSIS_BODIES_PARTS_H

#include "analysis/bodies/bodies.h"

enum source_state {
    SOURCE_READ,
    SOURCE_ABSENT,
    SOURCE_CHANGED,
    SOURCE_STATE_COUNT
};

/* Makes the body's lines out of its parts. Without the source, each part is one. */
enum source_state body_group_parts(struct arena *arena, struct body *body, text_reader *read);

/* The identity of the part that holds that line, or NULL. */
struct part_identity *body_part_at(const struct body *body, int64_t line);

/* The callee that a call counts for, and how many calls of it that makes. `@dataclass(order=True)`
 * is a call of dataclass and then of the function that it gave back, and counts as one. */
struct recorded_call call_as_counted(const struct recorded_call *calls, size_t count, size_t index);

void body_line_add_call(struct arena *arena, struct body_line *line, struct line_call call);

/* For SORT, the slowest first. */
int body_lines_by_time(const struct body_line *a, const struct body_line *b);
int callees_by_time(const struct callee *a, const struct callee *b);

#endif
