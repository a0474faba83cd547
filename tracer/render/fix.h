/* The result of `fix`. The text leaves out the patch, which goes to a stream of its own. */
#ifndef IMPORTTRACE_RENDER_FIX_H
#define IMPORTTRACE_RENDER_FIX_H

#include "analysis/fix/result.h"
#include "base/output.h"

void print_fix(struct output *out, const struct fix_result *result);
void json_fix(struct output *out, const struct fix_result *result);

#endif
