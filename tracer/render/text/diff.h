/* The result of `diff`, as text and as JSON. */
#ifndef IMPORTTRACE_RENDER_TEXT_DIFF_H
#define IMPORTTRACE_RENDER_TEXT_DIFF_H

#include "analysis/compare/diff.h"
#include "base/output.h"

void print_diff(struct output *out, const struct diff *diff, size_t rows);

void json_diff(struct output *out, const struct diff *diff);

#endif
