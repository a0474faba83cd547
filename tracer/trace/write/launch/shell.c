#include "trace/write/launch/shell.h"

#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789"
#define COMMAND_ENDS ";&|()`\n"

void variables_set(struct variables *variables, const char *setting)
{
    if (variables->count < SHELL_MOST_VARIABLES)
        variables->set[variables->count++] = setting;
}

static bool sets(const char *setting, const char *name, size_t length)
{
    return strncmp(setting, name, length) == 0 && (setting[length] == '=' || !setting[length]);
}

const char *variables_get(const struct variables *variables, const char *name, size_t length)
{
    const char *found = NULL;
    for (size_t i = variables->count; !found && i-- > 0;)
        if (sets(variables->set[i], name, length))
            found = variables->set[i];
    for (const char **each = variables->inherited; !found && each && *each; each++)
        if (sets(*each, name, length))
            found = *each;
    return found && found[length] && found[length + 1] ? found + length + 1 : NULL;
}

static void put(struct shell *shell, const char *text, size_t length)
{
    if (length < (size_t)(shell->space_end - shell->space))
        shell->space = mempcpy(shell->space, text, length);
}

static const char *argument(const struct shell *shell, size_t number)
{
    for (size_t i = 0; i < number; i++)
        if (!shell->arguments[i])
            return NULL;
    return shell->arguments[number];
}

/* $NAME, $1, ${NAME} or ${NAME:-DEFAULT}, from after the dollar sign. */
static void expand(struct shell *shell, const struct variables *variables)
{
    bool braced = *shell->text == '{';
    const char *name = shell->text + braced;
    size_t length = strspn(name, NAME_LETTERS);
    const char *value = *name >= '0' && *name <= '9' ? argument(shell, strtoul(name, NULL, 10))
                        : length                     ? variables_get(variables, name, length)
                                                     : NULL;
    const char *rest = name + length, *end = braced ? strchrnul(rest, '}') : rest;
    if (value)
        put(shell, value, strlen(value));
    else if (braced && strncmp(rest, ":-", 2) == 0)
        put(shell, rest + 2, (size_t)(end - rest - 2));
    shell->text = end + (braced && *end);
}

static const char *read_word(struct shell *shell, const struct variables *variables)
{
    const char *word = shell->space;
    for (char quote = 0; *shell->text && (quote || !strchr(" \t" COMMAND_ENDS, *shell->text));) {
        char letter = *shell->text++;
        if (letter == quote)
            quote = 0;
        else if (!quote && (letter == '"' || letter == '\''))
            quote = letter;
        else if (quote != '\'' && letter == '$')
            expand(shell, variables);
        else if (quote != '\'' && letter == '\\' && *shell->text)
            put(shell, shell->text++, 1);
        else
            put(shell, &letter, 1);
    }
    *shell->space++ = '\0';
    return word;
}

static bool skip(struct shell *shell, const char *text)
{
    bool found = strncmp(shell->text, text, strlen(text)) == 0;
    shell->text += found ? strlen(text) : 0;
    return found;
}

bool shell_next_command(struct shell *shell, const struct variables *variables,
                        const char *words[SHELL_MOST_WORDS])
{
    size_t count = 0;
    while (*shell->text && shell->space < shell->space_end) {
        if (skip(shell, " ") || skip(shell, "\t") || skip(shell, "\\\n"))
            continue;
        /* The command inside "$(...)" is read as if it had no quotes around it. */
        if (skip(shell, "\"$(") || skip(shell, ")\"") ||
            (strchr(COMMAND_ENDS, *shell->text) && shell->text++)) {
            if (count)
                break;
        } else if (*shell->text == '#') {
            shell->text = strchrnul(shell->text, '\n');
        } else if (skip(shell, "\"$@\"") || skip(shell, "$@")) {
            for (size_t i = 1; argument(shell, i) && count + 1 < SHELL_MOST_WORDS; i++)
                words[count++] = argument(shell, i);
        } else {
            const char *word = read_word(shell, variables);
            if (count + 1 < SHELL_MOST_WORDS)
                words[count++] = word;
        }
    }
    words[count] = NULL;
    return count > 0;
}
