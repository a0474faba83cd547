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
    bool counts;                         /* the value is a whole number from 1 up */
};

#define OPTION_FORMAT(choices)                                                                     \
    {                                                                                              \
        .name = "format", .letter = 'f', .value = "FORMAT", .help = "text by default",             \
        .choice = (choices)                                                                        \
    }

extern const struct command_option option_json, option_output, option_process, option_top;

enum parsing {
    PARSE_ALL,           /* options may follow operands */
    PARSE_UNTIL_OPERAND, /* the first operand starts another program's command line */
    PARSE_ONLY_HELP      /* all but a leading --help is an operand; `options` is for help alone */
};

struct arguments;

#define OPTIONS(...) ((const struct command_option *const[]){__VA_ARGS__, NULL})

struct command {
    const char *name;
    const char *summary;     /* a line for the list of commands */
    const char *operands;    /* "MODULE TRACE"; with "..." in it, any number may follow */
    size_t least_operands;   /* without "...", also the most */
    bool may_take_command;   /* "-- COMMAND..." may stand in place of the operands */
    const char *description; /* lines of up to 80 columns, each ending in a newline */
    const char *examples;    /* the same */
    const struct command_option *const *options; /* OPTIONS(...); --help is implied */
    enum parsing parsing;
    int (*run)(const struct arguments *arguments); /* returns the exit status */
};

/* For what a command needs until it ends, and so never frees. */
extern struct arena *const command_arena;

/* Ends in NULL. */
extern const struct command *const commands[];

#endif
