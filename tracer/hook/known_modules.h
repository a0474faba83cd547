/* The names in the main interpreter's sys.modules that the trace accounts for. All but the first
 * function need the trace's lock. */
#ifndef IMPORTTRACE_HOOK_KNOWN_MODULES_H
#define IMPORTTRACE_HOOK_KNOWN_MODULES_H

#include "hook/peek.h"

/* A new reference to sys.modules, or NULL in a sub-interpreter. */
PyObject *known_modules_dict(void);

/* Takes all that is there now as known. */
void known_modules_start(void);
void known_modules_expect(PyObject *name, bool expected);

/* Gives new references to the next entry that was not known, and knows it from then on. */
bool known_modules_next_new(PyObject *modules, PyObject **name, PyObject **module);
void known_modules_rewind(void);

/* A quick way to learn that known_modules_next_new would find nothing. It needs no lock. */
bool known_modules_are_all_seen(PyObject *modules);

#endif
