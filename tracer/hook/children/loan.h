/* Passes on the folder in which `run` lends its recorders: see tracer/cli/run/site_shim.h. Its name
 * comes in a variable that is removed before the program runs, and goes on the PYTHONPATH only of
 * a child that may need it. */
#ifndef IMPORTTRACE_HOOK_CHILDREN_LOAN_H
#define IMPORTTRACE_HOOK_CHILDREN_LOAN_H

#include "hook/compat/compat.h"

void loan_take(void);

/* These give a new list of NAME=VALUE, or else a new dict, or NULL if there is nothing to add. The
 * first sets PYTHONPATH. The second sets the variable, for a child that is sure to remove it. */
PyObject *loan_lend(const char **environment, bool as_list);
PyObject *loan_pass_on(const char **environment, bool as_list);

#endif
