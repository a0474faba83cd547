/* The audit hook: side effects of imports, and the exception that ends the program. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_AUDIT_H
#define IMPORTTRACE_HOOK_INTERCEPT_AUDIT_H

#include <stdbool.h>

/* Gives false if one of the program's own audit hooks refuses ours. CPython cannot remove one. */
bool audit_install(void);

#endif
