/* The file that an output option names. */
#ifndef IMPORTTRACE_CLI_OUTPUT_FILE_H
#define IMPORTTRACE_CLI_OUTPUT_FILE_H

#include "base/output.h"

/* NULL and "-" mean standard output, which cannot fail. Otherwise prints the error. It never
 * replaces a trace or a log. */
bool output_open(struct output *out, const char *path);

#endif
