/* Loads a TRACE and analyses it. */
#ifndef IMPORTTRACE_CLI_INPUT_H
#define IMPORTTRACE_CLI_INPUT_H

#include "analysis/compare/run_set.h"
#include "base/output.h"

struct input {
    const char *path;
    struct trace *trace;
    struct analysis *analysis;
};

/* Of repeated runs it takes the one with the median total, and adds a note to say so. `pid` is the
 * value of --process, or NULL for all. On failure it
 * prints the error and leaves nothing to close.
 */
bool input_open(struct input *input, const char *path, const char *pid);

/* NULL, after an error that suggests near names, if the trace does not mention it. */
const struct module *input_module(const struct input *input, const char *name);

void input_close(struct input *input);

/* Every run, for the commands that compare. Prints the error. The run set must be freed even then.
 */
bool run_set_open(struct run_set *run_set, const char *path);

#endif
