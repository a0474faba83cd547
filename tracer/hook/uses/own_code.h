/* Tells the program's own code from libraries, as far as that can be done without reading files. */
#ifndef IMPORTTRACE_HOOK_USES_OWN_CODE_H
#define IMPORTTRACE_HOOK_USES_OWN_CODE_H

#include "hook/spans/import_span.h"

/* For an import statement. */
bool is_in_code_to_watch(const struct import *import);

#endif
