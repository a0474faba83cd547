/* Parts that several commands show. */
#ifndef IMPORTTRACE_RENDER_TEXT_PARTS_H
#define IMPORTTRACE_RENDER_TEXT_PARTS_H

#include "analysis/compare/run_set.h"
#include "analysis/describe.h"
#include "analysis/graph/savings.h"
#include "base/output.h"

/* The imports that led to `span` (see chain_to), one to a line, outermost first. */
void print_chain(struct output *out, int indent, const struct span *span);

/* After a blank line, if there are any. Every command ends with these. */
void print_notes(struct output *out, const struct notes *notes);

/* Up to `rows` of them, each with its site. */
void print_statements(struct output *out, const struct statement *const *statements, size_t count,
                      size_t rows);

/* A table of `count` described savings, out of `available`. A group of more than `longest`
 * statements shows its first, and counts the rest. */
void print_savings(struct output *out, const struct saving *items, size_t count, size_t available,
                   size_t longest);

/* "41.2 ms importing 90 modules", with the range of the runs if there are several. */
const char *words_run_set(struct arena *arena, const struct run_set *run_set);

/* Up to `rows` of them, each with its modules and the chain that leads to them. */
void print_causes(struct output *out, const struct run_set *run_set, const struct causes *causes,
                  size_t rows);

#endif
