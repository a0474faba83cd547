/* The user's command, with one change to how Python is started. Its arguments always stay. */
#ifndef IMPORTTRACE_CLI_CURE_COMMANDS_H
#define IMPORTTRACE_CLI_CURE_COMMANDS_H

#include "analysis/cure/cure.h"

/* Adds the other Pythons on PATH, without running them. `missing` is a module, or NULL. */
void cures_add_pythons(struct cures *cures, const char *const *command, const char *missing);

/* The words to run, or NULL if the change cannot be made to this command. It fills in the cure's
 * `change` and `command`. `minor` is 12 for Python 3.12. */
const char *const *cure_command(struct cure *cure, const char *const *command, long minor);

#endif
