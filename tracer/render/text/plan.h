#ifndef IMPORTTRACE_RENDER_TEXT_PLAN_H
#define IMPORTTRACE_RENDER_TEXT_PLAN_H

#include "analysis/deferral/plan.h"
#include "base/output.h"

/* Up to `rows` steps in the user's code, and as many in libraries. Nothing for an empty plan. */
void print_plan(struct output *out, const struct plan *plan, size_t rows);

#endif
