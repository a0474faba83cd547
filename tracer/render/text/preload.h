#ifndef IMPORTTRACE_RENDER_TEXT_PRELOAD_H
#define IMPORTTRACE_RENDER_TEXT_PRELOAD_H

#include "analysis/fleet/preload.h"
#include "base/output.h"

/* As a Python module. */
void print_preload(struct output *out, const struct analysis *analysis,
                   const struct preload *preload);

#endif
