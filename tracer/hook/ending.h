/* What is recorded as the program ends, while its objects can still be read. */
#ifndef IMPORTTRACE_HOOK_ENDING_H
#define IMPORTTRACE_HOOK_ENDING_H

#include "hook/compat/compat.h"

/* Once for each exception. */
void ending_record_uncaught(PyObject *exception, PyObject *traceback);

/* Records it, once, if the interpreter has left one in sys. */
void ending_look_for_uncaught(void);

/* Records the exception that ended the program, its name, and what is new in sys.modules. */
void ending_record(void);

#endif
