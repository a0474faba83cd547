/* The standard library of Python 3, as a program that is ported to it will meet it. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_PORTING_PYTHON3_MODULES_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_PORTING_PYTHON3_MODULES_H

#include <stdbool.h>

/* Whether it is a public top-level module of the newest Python that importtrace traces. */
bool is_python3_module(const char *name);

#endif
