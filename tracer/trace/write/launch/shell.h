/* Splits a shell's text into simple commands. It knows quotes, comments and plain variables, and
 * nothing of control flow. */
#ifndef IMPORTTRACE_TRACE_WRITE_LAUNCH_SHELL_H
#define IMPORTTRACE_TRACE_WRITE_LAUNCH_SHELL_H

#include <stdbool.h>
#include <stddef.h>

enum {
    SHELL_MOST_WORDS = 64,
    SHELL_MOST_VARIABLES = 64
};

/* NAME=VALUE settings on top of an environment. The later of two counts. */
struct variables {
    const char **inherited; /* ends in NULL, or is NULL */
    const char *set[SHELL_MOST_VARIABLES];
    size_t count;
};

void variables_set(struct variables *variables, const char *setting);

/* NULL if it is unset or empty. */
const char *variables_get(const struct variables *variables, const char *name, size_t length);

struct shell {
    const char *text;       /* what is still to be read */
    const char **arguments; /* from $0, ending in NULL */
    char *space, *space_end;
};

/* Fills `words`, which then end in NULL and point into the space. False when no command is left. */
bool shell_next_command(struct shell *shell, const struct variables *variables,
                        const char *words[SHELL_MOST_WORDS]);

#endif
