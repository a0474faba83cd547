/* The answer of `why`, as text and as JSON. */
#ifndef IMPORTTRACE_RENDER_TEXT_WHY_H
#define IMPORTTRACE_RENDER_TEXT_WHY_H

#include "analysis/graph/why.h"
#include "base/output.h"

void print_answer(struct output *out, const struct answer *answer, size_t rows);

void json_answer(struct output *out, const struct answer *answer);

#endif
