/* The result of `check`, as text and as JSON. */
#ifndef IMPORTTRACE_RENDER_TEXT_CHECK_H
#define IMPORTTRACE_RENDER_TEXT_CHECK_H

#include "analysis/compare/check.h"
#include "base/output.h"

/* `rows` is the most chains for one rule, or 0 for the default. */
void print_check(struct output *out, const struct check *check, size_t rows);

void json_check(struct output *out, const struct check *check);

#endif
