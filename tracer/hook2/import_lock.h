/* Waits for Python 2.7's one import lock. Its owner is private to import.c, so this follows it. */
#ifndef IMPORTTRACE_HOOK2_IMPORT_LOCK_H
#define IMPORTTRACE_HOOK2_IMPORT_LOCK_H

#include "hook/spans/spans.h"

/* Opens a `lock` span inside `parent` if another thread holds the lock. Otherwise gives NULL. */
struct span *import_lock_begin_wait(struct span *parent);

void import_lock_acquired(void);
void import_lock_released(void);

#endif
