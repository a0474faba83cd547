/* A command's arguments, parsed by its description. */
#ifndef IMPORTTRACE_CLI_ARGUMENTS_H
#define IMPORTTRACE_CLI_ARGUMENTS_H

#include "cli/command.h"

struct arguments {
    const struct command *command;
    char **operands; /* ends in NULL */
    size_t operand_count;
    struct given_option *options;
    size_t option_count;
    bool is_command; /* the operands are a command: see may_take_command */
};

/* Parses argv, whose first item is the command's name, and runs the command. */
int command_main(const struct command *command, int argc, char **argv);

bool arguments_flag(const struct arguments *arguments, const struct command_option *option);

/* The last value given, or NULL. */
const char *arguments_value(const struct arguments *arguments, const struct command_option *option);

/* For an option that may be repeated: its value number `index`, or NULL after the last. */
const char *arguments_nth(const struct arguments *arguments, const struct command_option *option,
                          size_t index);

/* For an option that counts: its value, or 0 if it is absent. */
size_t arguments_count(const struct arguments *arguments, const struct command_option *option);

/* Leaves the result alone if the option is absent. For a value that is malformed or below `least`
 * it prints the error and returns false. */
bool arguments_number(const struct arguments *arguments, const struct command_option *option,
                      double least, double *result);

/* The value of --format, of which --json is one. NULL after an error. */
const char *arguments_format(const struct arguments *arguments,
                             const struct command_option *option);

/* Prints the error with the command's usage, and returns STATUS_BAD_INPUT. */
int usage_error(const struct command *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
