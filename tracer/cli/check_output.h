/* The result of `check`, as text and as JSON. */
#ifndef IMPORTTRACE_CLI_CHECK_OUTPUT_H
#define IMPORTTRACE_CLI_CHECK_OUTPUT_H

#include "analysis/check.h"
#include "cli/output.h"

/* `rows` is the most chains for one rule, or 0 for the default. */
void print_check(struct output *out, const struct check *check, size_t rows);

void json_check(struct output *out, const struct check *check);

#endif
