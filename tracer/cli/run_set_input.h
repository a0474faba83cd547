/* Loads every run of a TRACE, for the commands that compare. */
#ifndef IMPORTTRACE_CLI_RUN_SET_INPUT_H
#define IMPORTTRACE_CLI_RUN_SET_INPUT_H

#include "analysis/compare/run_set.h"
#include "base/output.h"

/* Prints the error. The run set must be freed even then. */
bool run_set_open(struct run_set *run_set, const char *path);

/* As output_open, unless that would overwrite a trace or a log. */
bool output_open_sparing_traces(struct output *out, const char *path);

#endif
