#include "cli/completion/completion.h"

#include <string.h>

#include "base/paths.h"

static struct word word_named(struct arena *arena, const char *name)
{
    struct word word = {name, WORD_FREE, ""};
    if (TEXT_IS_ONE_OF(name, "FILE", "PATH", "TRACE", "OLD", "NEW")) {
        word.kind = WORD_PATH;
    } else if (strcmp(name, "COMMAND...") == 0) {
        word.kind = WORD_COMMAND;
    } else if (strchr(name, '|')) {
        char *choices = arena_printf(arena, "%s", name);
        for (char *bar = choices; (bar = strchr(bar, '|'));)
            *bar = ' ';
        word = (struct word){"one of", WORD_CHOICE, choices};
    }
    return word;
}

struct word completion_value(struct arena *arena, const struct command_option *option)
{
    struct word word = word_named(arena, option->value);
    for (size_t i = 0; option->choice && option->choice(i); i++) {
        word.kind = WORD_CHOICE;
        word.choices = arena_printf(arena, "%s%s%s", word.choices, i ? " " : "", option->choice(i));
    }
    return word;
}

/* Only as an operand is a PID a live process. The value of --process is one in a trace. */
struct word completion_operand(struct arena *arena, const struct command *command, size_t index)
{
    char *rest = arena_printf(arena, "%s", command->operands);
    for (const char *name; (name = strtok_r(rest, " ", &rest));)
        if (*name != '[' && index-- == 0)
            return strcmp(name, "PID") == 0 ? (struct word){name, WORD_PID, ""}
                                            : word_named(arena, name);
    return (struct word){0};
}

const struct command_option *completion_option(const struct command *command, size_t index)
{
    static const struct command_option help = {.name = "help", .letter = 'h', .help = "show help"};
    size_t count = 0;
    while (command->options && command->options[count])
        count++;
    return index < count ? command->options[index] : index == count ? &help : NULL;
}
