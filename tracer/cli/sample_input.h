/* Loads every run of a TRACE, for the commands that compare. */
#ifndef IMPORTTRACE_CLI_SAMPLE_INPUT_H
#define IMPORTTRACE_CLI_SAMPLE_INPUT_H

#include "analysis/sample.h"
#include "cli/output.h"

/* Prints the error. The sample must be freed even then. */
bool sample_open(struct sample *sample, const char *path);

#endif
