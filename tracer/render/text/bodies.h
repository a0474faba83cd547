/* The statements and callees of `run --lines`. */
#ifndef IMPORTTRACE_RENDER_TEXT_BODIES_H
#define IMPORTTRACE_RENDER_TEXT_BODIES_H

#include "analysis/compare/diff.h"
#include "render/text/sections.h"

section section_lines, section_callees;

/* For the summary: the slowest of both, or else the hint. */
void print_bodies(struct output *out, const struct report *report, size_t rows);

/* The same for one module. */
void print_body(struct output *out, const struct lines_answer *lines, const struct module *module,
                size_t rows);

/* The source, or failing that what it calls. It may be "". */
const char *words_body_line(struct arena *arena, const char *source, const char *callee);

#endif
