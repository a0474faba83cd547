/* Statements skip __import__ and __lazy_import__ while each is the object that the interpreter
 * remembers. Giving the interpreter a twin to remember makes them call it, and leaves builtins as
 * it was. All of this works on the current interpreter. */
#ifndef IMPORTTRACE_HOOK_COMPAT_SHORTCUT_H
#define IMPORTTRACE_HOOK_COMPAT_SHORTCUT_H

#include "hook/compat/compat.h"

/* The interpreter's own builtins.NAME, whatever the program has put there. Borrowed, or NULL. */
PyObject *shortcut_function(const char *name);

/* Whether statements call the function. Does nothing unless shortcut_function has found it. */
void shortcut_disable(const char *name, bool disabled);

/* While any thread allows it, the interpreter has its own __import__ back. */
void shortcut_allow(bool allowed);

#endif
