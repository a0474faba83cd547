/* What can be told from a command line about the Python that it starts. */
#ifndef IMPORTTRACE_CLI_RUN_LAUNCH_LINE_H
#define IMPORTTRACE_CLI_RUN_LAUNCH_LINE_H

#include "cli/command.h"

struct launch_line {
    const char *program; /* found on PATH */
    const char *python;  /* the first word, there or on its #! line, that names a Python; or NULL */
    const char *direct;  /* its path, if it is the program or the program's interpreter; or NULL */
    char blocking_flag;  /* 'S', 'I' or 'E', if that Python is given one; or 0 */
    const char *option;  /* its own -X importtrace, which overrides the variable; or NULL */
};

struct launch_line launch_line_read(char *const *command);

/* A sentence or two on why it left no trace, and what to do. */
const char *launch_line_why_untraced(const struct launch_line *line);

#endif
