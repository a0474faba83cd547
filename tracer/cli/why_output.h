/* The answer of `why`, as text and as JSON. */
#ifndef IMPORTTRACE_CLI_WHY_OUTPUT_H
#define IMPORTTRACE_CLI_WHY_OUTPUT_H

#include "analysis/why.h"
#include "cli/output.h"

void print_answer(struct output *out, const struct answer *answer, size_t rows);

void json_answer(struct output *out, const struct answer *answer);

#endif
