/* One description of each command drives its parsing, its --help and shell completion.
 * commands/NAME.c defines `const struct command command_NAME`, and the build lists it. */
#ifndef IMPORTTRACE_CLI_COMMAND_H
#define IMPORTTRACE_CLI_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#include "base/output.h"

struct command_option {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* as help names it; NULL for a flag. FILE and PATH complete as paths */
    const char *help;
    const char *(*choice)(size_t index); /* if set, the values allowed; NULL after the last */
};

extern const struct command_option option_json, option_output, option_process, option_top;

enum parsing {
    PARSE_ALL,           /* options may follow operands */
    PARSE_UNTIL_OPERAND, /* the first operand starts another program's command line */
    PARSE_ONLY_HELP      /* all but a leading --help is an operand; `options` is for help alone */
};

struct arguments {
    const struct command *command;
    char **operands; /* ends in NULL */
    size_t operand_count;
    struct given_option *options;
    size_t option_count;
};

struct command {
    const char *name;
    const char *summary;     /* a line for the list of commands */
    const char *operands;    /* "MODULE TRACE"; with "..." in it, any number may follow */
    size_t least_operands;   /* without "...", also the most */
    const char *description; /* lines of up to 80 columns, each ending in a newline */
    const char *examples;    /* the same */
    const struct command_option *const *options; /* ends in NULL; --help is implied */
    enum parsing parsing;
    int (*run)(const struct arguments *arguments); /* returns the exit status */
};

/* Ends in NULL. */
extern const struct command *const commands[];

/* Parses argv, whose first item is the command's name, and runs the command. */
int command_main(const struct command *command, int argc, char **argv);

bool arguments_flag(const struct arguments *arguments, const struct command_option *option);

/* The last value given, or NULL. */
const char *arguments_value(const struct arguments *arguments, const struct command_option *option);

/* For an option that may be repeated: its value number `index`, or NULL after the last. */
const char *arguments_nth(const struct arguments *arguments, const struct command_option *option,
                          size_t index);

/* These leave the result alone if the option is absent. For a value that is malformed or below
 * `least` they print the error and return false. */
bool arguments_integer(const struct arguments *arguments, const struct command_option *option,
                       long least, long *result);
bool arguments_number(const struct arguments *arguments, const struct command_option *option,
                      double least, double *result);

/* Prints the error with the command's usage, and returns STATUS_BAD_INPUT. */
int usage_error(const struct command *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
