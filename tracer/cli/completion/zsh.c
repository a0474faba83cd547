#include "base/words.h"
#include "cli/completion/completion.h"

static const char *action_of(struct arena *arena, struct word word)
{
    static const char *const actions[WORD_KINDS] = {[WORD_FREE] = " ",
                                                    [WORD_PATH] = "_files",
                                                    [WORD_PID] = "_pids",
                                                    [WORD_COMMAND] = "_normal"};
    if (word.kind == WORD_CHOICE)
        return arena_printf(arena, ":%s:(%s)", word.name, word.choices);
    return arena_printf(arena, "%s:%s:%s", word.kind == WORD_COMMAND ? "*:" : "", word.name,
                        actions[word.kind]);
}

static void add_spec(struct output *out, const char *spec)
{
    fprintf(out->stream, " \\\n            %s", words_shell_quoted(&out->arena, spec));
}

/* The * lets an option be repeated, and the = and + let its value be attached. */
static void add_option(struct output *out, const struct command_option *option)
{
    struct arena *arena = &out->arena;
    const char *rest =
        arena_printf(arena, "[%s]%s", backslashed(arena, option->help, "[]:\\"),
                     option->value ? action_of(arena, completion_value(arena, option)) : "");
    add_spec(out, arena_printf(arena, "*--%s%s%s", option->name, option->value ? "=" : "", rest));
    if (option->letter)
        add_spec(out,
                 arena_printf(arena, "*-%c%s%s", option->letter, option->value ? "+" : "", rest));
}

static void describe(struct output *out, const struct command *command)
{
    fprintf(out->stream, "    %s)\n        _arguments -S%s", command->name,
            command->parsing == PARSE_UNTIL_OPERAND ? " -A '-*'" : "");
    const struct command_option *option;
    for (size_t i = 0; (option = completion_option(command, i)); i++)
        add_option(out, option);
    struct word word;
    for (size_t i = 0; (word = completion_operand(&out->arena, command, i)).name; i++)
        add_spec(out, action_of(&out->arena, word));
    fputs("\n        ;;\n", out->stream);
}

void complete_in_zsh(struct output *out)
{
    fputs("#compdef importtrace\n\n_importtrace() {\n    local -a names=(", out->stream);
    for (size_t i = 0; commands[i]; i++)
        add_spec(out, arena_printf(&out->arena, "%s:%s", commands[i]->name, commands[i]->summary));
    fputs(")\n"
          "    if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then\n"
          "        compadd -- --help --version\n"
          "        return\n"
          "    elif ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
          "        _describe command names\n"
          "        return\n"
          "    fi\n"
          "    shift words\n"
          "    ((CURRENT--))\n"
          "    case $words[1] in\n",
          out->stream);
    for (size_t i = 0; commands[i]; i++)
        describe(out, commands[i]);
    fputs("    esac\n}\n\n"
          "# Loaded from fpath, this file is the function's first call.\n"
          "if [[ $funcstack[1] == _importtrace && $zsh_eval_context[-1] != file ]]; then\n"
          "    _importtrace \"$@\"\n"
          "else\n"
          "    compdef _importtrace importtrace\n"
          "fi\n",
          out->stream);
}
