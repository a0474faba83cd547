/* An audit hook that can leave the interpreter's list, for which CPython has no function. */
#ifndef IMPORTTRACE_HOOK_COMPAT_AUDIT_LIST_H
#define IMPORTTRACE_HOOK_COMPAT_AUDIT_LIST_H

#include "hook/compat/compat.h"

/* Gives false if one of the program's own hooks refuses new ones. `hook` is not yet in the list. */
bool audit_list_prepare(Py_AuditHookFunction hook);

/* The hook is in the list while any thread holds it. A thread's holds nest. */
void audit_list_hold(void);
void audit_list_release(void);

/* Gives up all of this thread's holds, until their number is passed to audit_list_resume. */
unsigned audit_list_suspend(void);
void audit_list_resume(unsigned count);

/* Takes it out whoever holds it, until the next hold. */
void audit_list_leave(void);

/* The same until it is prepared again. Call it before the interpreter frees the list's entries. */
void audit_list_close(void);

#endif
