/* What `diff` and `check` both show. */
#ifndef IMPORTTRACE_RENDER_TEXT_RUN_SET_H
#define IMPORTTRACE_RENDER_TEXT_RUN_SET_H

#include "analysis/compare/causes.h"
#include "base/output.h"

/* "41.2 ms importing 90 modules", with the range of the runs if there are several. */
const char *words_run_set(struct arena *arena, const struct run_set *run_set);

/* Up to `rows` of them, each with its modules and the chain that leads to them. */
void print_causes(struct output *out, const struct run_set *run_set, const struct causes *causes,
                  size_t rows);

void print_note_list(struct output *out, const char *const *notes, size_t count);

#endif
