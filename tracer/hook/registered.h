/* Finds the modules that other code puts in sys.modules, in the main interpreter. It looks at what
 * is new there whenever an import begins or a module's code ends, so that tells who did it. */
#ifndef IMPORTTRACE_HOOK_REGISTERED_H
#define IMPORTTRACE_HOOK_REGISTERED_H

#include "hook/spans/spans.h"

/* `around` is the current span, or NULL. */
void registered_look(struct span *around);
void registered_look_at_all(struct span *around);

#endif
