/* The C stack that hooks take. Each call of one stays on it for as long as the import lasts. */
#ifndef IMPORTTRACE_HOOK_STACK_H
#define IMPORTTRACE_HOOK_STACK_H

#include <stdbool.h>

/* The hook calls in progress on this thread. */
extern _Thread_local int stack_hook_calls;

/* Whether they have taken so much of the thread's stack that the program might run out. */
bool stack_is_short(void);

#endif
