/* Statements skip __import__ and __lazy_import__ while each is the object that the interpreter
 * remembers. Giving the interpreter a copy to remember makes them call it, and leaves builtins as
 * it was. All of this works on the current interpreter. */
#ifndef IMPORTTRACE_HOOK_COMPAT_FAST_PATH_H
#define IMPORTTRACE_HOOK_COMPAT_FAST_PATH_H

#include "hook/compat/compat.h"

/* The interpreter's own builtins.NAME, whatever the program has put there. Borrowed, or NULL. */
PyObject *fast_path_function(const char *name);

/* Whether statements call the function. Does nothing unless fast_path_function has found it. */
void fast_path_disable(const char *name, bool disabled);

/* While any thread allows it, the interpreter has its own __import__ back. */
void fast_path_allow(bool allowed);

#endif
