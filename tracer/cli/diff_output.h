/* The result of `diff`, as text and as JSON. */
#ifndef IMPORTTRACE_CLI_DIFF_OUTPUT_H
#define IMPORTTRACE_CLI_DIFF_OUTPUT_H

#include "analysis/diff.h"
#include "cli/output.h"

void print_diff(struct output *out, const struct diff *diff, size_t rows);

void json_diff(struct output *out, const struct diff *diff);

#endif
