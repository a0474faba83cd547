/* The last moment at which the program's objects are whole. C has no callback that early, so this
 * is one of atexit's, registered without importing that module and left out of its count. */
#ifndef IMPORTTRACE_HOOK_COMPAT_EXIT_CALLBACK_H
#define IMPORTTRACE_HOOK_COMPAT_EXIT_CALLBACK_H

/* Does nothing outside the main interpreter, or if it is registered already. */
void exit_callback_register(void (*callback)(void));

#endif
