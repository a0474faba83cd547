/* --help, made from the descriptions of the commands. */
#ifndef IMPORTTRACE_CLI_HELP_H
#define IMPORTTRACE_CLI_HELP_H

#include <stdio.h>

#include "cli/command.h"

bool is_help_option(const char *word);

void help_print_usage(FILE *stream, const struct command *command);

void help_print_overview(FILE *stream);

/* Prints it and returns the exit status. */
int help_command(const struct command *command);

#endif
