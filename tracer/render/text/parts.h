/* Parts that several commands show. */
#ifndef IMPORTTRACE_RENDER_TEXT_PARTS_H
#define IMPORTTRACE_RENDER_TEXT_PARTS_H

#include "analysis/analysis.h"
#include "analysis/describe.h"
#include "base/output.h"

/* The imports that led to `span` (see chain_to), one to a line, outermost first. */
void print_chain(struct output *out, int indent, const struct span *span);

/* After a blank line, if there are any. Every command ends with these. */
void print_notes(struct output *out, const struct analysis *analysis);

/* Up to `rows` of them, each with its site. */
void print_statements(struct output *out, const struct statement *const *statements, size_t count,
                      size_t rows);

#endif
