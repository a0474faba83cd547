/* Formats for other programs to read. */
#ifndef IMPORTTRACE_RENDER_EXPORT_EXPORT_H
#define IMPORTTRACE_RENDER_EXPORT_EXPORT_H

#include "analysis/answers/flame.h"
#include "analysis/answers/stacks.h"
#include "base/output.h"

/* "outer;inner MICROSECONDS" lines, for flamegraph.pl, inferno and speedscope. */
void export_folded(struct output *out, const struct stacks_answer *answer);

/* A flame graph with no script, so that it shows wherever an image does. */
void export_svg(struct output *out, const struct flame_answer *answer);

#endif
