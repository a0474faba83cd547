/* The audit hook: side effects of imports. Each module's load holds it (compat/audit_list.h). */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_AUDIT_H
#define IMPORTTRACE_HOOK_INTERCEPT_AUDIT_H

#include <stdbool.h>

/* Gives false if one of the program's own audit hooks refuses ours. */
bool audit_install(void);

#endif
