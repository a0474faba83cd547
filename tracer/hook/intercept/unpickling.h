/* Tells which class pickle wants, just before it imports the class's module. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_UNPICKLING_H
#define IMPORTTRACE_HOOK_INTERCEPT_UNPICKLING_H

#include "hook/compat/compat.h"

/* Hooks the unpickler that is written in C. Takes the namespace of _pickle, or NULL. */
void unpickling_install(PyObject *namespace);

#endif
