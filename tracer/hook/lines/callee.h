/* The names of what a module's body calls. */
#ifndef IMPORTTRACE_HOOK_LINES_CALLEE_H
#define IMPORTTRACE_HOOK_LINES_CALLEE_H

#include "hook/peek.h"

/* UTF-8, cut to fit, and not terminated. */
struct callee_name {
    unsigned length;
    char bytes[156];
};

/* "re.compile", "str.join". It is empty for code that is really the statement's own, such as a
 * generator expression. `globals` goes with a code object. */
void callee_name_of(struct callee_name *name, PyObject *callable, PyObject *globals);

/* What built a class: its metaclass, if that is not `type`. Accepts NULL. */
void callee_name_of_builder(struct callee_name *name, PyObject *class);

#endif
