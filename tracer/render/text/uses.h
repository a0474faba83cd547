/* Verdicts, and what was loaded but never used. */
#ifndef IMPORTTRACE_RENDER_TEXT_USES_H
#define IMPORTTRACE_RENDER_TEXT_USES_H

#include "analysis/answers/savings.h"
#include "base/output.h"

/* The reason for the verdict on each of these described savings. */
void print_reasons(struct output *out, const struct saving *items, size_t count);

/* The total, and up to `rows` packages. Nothing for NULL. */
void print_never_used(struct output *out, const struct never_used *never_used, size_t rows);

/* What the verdicts rest on, and how to settle the rest. */
void print_verdict_limits(struct output *out, const struct overview *overview);

#endif
