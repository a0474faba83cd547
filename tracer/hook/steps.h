/* The steps inside a loader call: read, unmarshal, compile, write, extension and body. */
#ifndef IMPORTTRACE_HOOK_STEPS_H
#define IMPORTTRACE_HOOK_STEPS_H

#include "hook/spans.h"

/* The steps in which the module's own code runs: extension and body. */
extern const struct span_kind module_code_kind;

/* Every other step. */
extern const struct span_kind step_kind;

#endif
