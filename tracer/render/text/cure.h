/* What the reruns of `doctor -- COMMAND` showed. */
#ifndef IMPORTTRACE_RENDER_TEXT_CURE_H
#define IMPORTTRACE_RENDER_TEXT_CURE_H

#include "analysis/cure/cure.h"
#include "base/output.h"

/* The cure, or that there is none. */
void print_cure(struct output *out, const struct cure_search *search);

/* The changes that did not work. */
void print_other_changes(struct output *out, const struct cure_search *search);

void print_diff_lines(struct output *out, const char *patch);

#endif
