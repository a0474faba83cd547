/* The table of savings, which the summary shows too. */
#ifndef IMPORTTRACE_RENDER_TEXT_SAVINGS_H
#define IMPORTTRACE_RENDER_TEXT_SAVINGS_H

#include "analysis/graph/savings.h"
#include "base/output.h"

/* A table of `count` described savings, out of `available`. */
void print_savings(struct output *out, const struct saving *items, size_t count, size_t available);

#endif
