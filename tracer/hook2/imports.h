/* Records import statements and calls, `reload`, and the loads that go through `imp`. */
#ifndef IMPORTTRACE_HOOK2_IMPORTS_H
#define IMPORTTRACE_HOOK2_IMPORTS_H

#include <stdbool.h>

/* Watches sys.modules and the builtins. False if memory ran out. */
bool imports_watch(void);

#endif
