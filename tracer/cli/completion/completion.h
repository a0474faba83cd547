/* Completion scripts, made from the descriptions of the commands. */
#ifndef IMPORTTRACE_CLI_COMPLETION_COMPLETION_H
#define IMPORTTRACE_CLI_COMPLETION_COMPLETION_H

#include "base/output.h"
#include "cli/command.h"

/* What a word of the command line can be. */
enum word_kind {
    WORD_FREE, /* nothing can be offered */
    WORD_CHOICE,
    WORD_PATH,
    WORD_PID,
    WORD_COMMAND, /* and all after it is that program's command line */
    WORD_KINDS
};

struct word {
    const char *name; /* as help has it */
    enum word_kind kind;
    const char *choices; /* with spaces between, for WORD_CHOICE */
};

/* What the value of an option can be. The option must take a value. */
struct word completion_value(struct arena *arena, const struct command_option *option);

/* What an operand can be. After the last operand, the result's name is NULL. */
struct word completion_operand(struct arena *arena, const struct command *command, size_t index);

/* The command's options by index, followed by --help. NULL after that. */
const struct command_option *completion_option(const struct command *command, size_t index);

void complete_in_bash(struct output *out);
void complete_in_fish(struct output *out);
void complete_in_zsh(struct output *out);

#endif
