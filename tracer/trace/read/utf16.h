/* UTF-16 text, which is what Windows PowerShell makes of a log that it redirects. */
#ifndef IMPORTTRACE_TRACE_READ_UTF16_H
#define IMPORTTRACE_TRACE_READ_UTF16_H

#include <stdio.h>

/* Reads UTF-16 that starts with a BOM as UTF-8. Closing the result leaves `source` open. NULL
 * where the C library has no converter. */
FILE *utf16_open(FILE *source);

#endif
