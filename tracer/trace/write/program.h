/* What an exec is about to run. */
#ifndef IMPORTTRACE_TRACE_WRITE_PROGRAM_H
#define IMPORTTRACE_TRACE_WRITE_PROGRAM_H

#include <stdbool.h>

/* Whether the last part of a path is a name such as python3.12 or pypy3. */
bool program_is_named_python(const char *path);

#endif
