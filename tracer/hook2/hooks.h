/* Sets the hooks of hook/intercept/hooks.h on Python 2.7, where all are built-in functions. Each
 * keeps its identity and gets another C function. In a `struct call`, `callable` and `kwnames` are
 * the arguments as that function takes them. */
#ifndef IMPORTTRACE_HOOK2_HOOKS_H
#define IMPORTTRACE_HOOK2_HOOKS_H

#include "hook/intercept/hooks.h"

void hooks_install_all(void);

/* For a module that has just loaded. */
void hooks_install_in(PyObject *name, PyObject *namespace);

bool hooks_is_set(const struct hook *hook, PyObject *function);

#endif
