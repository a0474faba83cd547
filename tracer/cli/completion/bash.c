#include "cli/completion/completion.h"

/* It needs nothing from the bash-completion package. */
static const char script[] =
    "_importtrace() {\n"
    "    local current=$2 options= operands=() kind= position=0 ended= i word\n"
    "    local -A takes=()\n"
    "    _importtrace_describe \"${COMP_WORDS[1]}\"\n"
    "    ((COMP_CWORD > 1)) || _importtrace_describe ''\n"
    "    for ((i = 2; i < COMP_CWORD; i++)); do\n"
    "        word=${COMP_WORDS[i]}\n"
    "        if [[ $kind ]]; then\n"
    "            [[ $word == = ]] || kind=\n"
    "        elif [[ ! $ended && $word == -- ]]; then\n"
    "            ended=yes\n"
    "        elif [[ ! $ended && $word == -?* ]]; then\n"
    "            kind=${takes[$word]-}\n"
    "        elif [[ ${operands[position++]-} == :command ]]; then\n"
    "            kind=:path\n"
    "            break\n"
    "        fi\n"
    "    done\n"
    "    [[ $kind || $ended || $current != -* ]] || kind=$options\n"
    "    COMPREPLY=()\n"
    "    case ${kind:=${operands[position]-}} in\n"
    "    :free) ;;\n"
    "    :path) compopt -o default ;;\n"
    "    :pid) mapfile -t COMPREPLY < <(cd /proc && compgen -G \"$current*\" -X '*[!0-9]*') ;;\n"
    "    :command) compopt -o filenames && mapfile -t COMPREPLY < <(compgen -c -- \"$current\") "
    ";;\n"
    "    *) mapfile -t COMPREPLY < <(compgen -W \"$kind\" -- \"$current\") ;;\n"
    "    esac\n"
    "}\n\n"
    "complete -F _importtrace importtrace\n";

static const char *kind_of(struct word word)
{
    static const char *const names[WORD_KINDS] = {[WORD_FREE] = ":free",
                                                  [WORD_PATH] = ":path",
                                                  [WORD_PID] = ":pid",
                                                  [WORD_COMMAND] = ":command"};
    return word.kind == WORD_CHOICE ? word.choices : names[word.kind];
}

static void describe(struct output *out, const struct command *command)
{
    const struct command_option *option;
    fprintf(out->stream, "    %s)\n        options='", command->name);
    for (size_t i = 0; (option = completion_option(command, i)); i++)
        fprintf(out->stream, " --%s", option->name);
    fputs("'\n        takes=(", out->stream);
    for (size_t i = 0; (option = completion_option(command, i)); i++) {
        if (!option->value)
            continue;
        const char *kind = kind_of(completion_value(&out->arena, option));
        fprintf(out->stream, " [--%s]='%s'", option->name, kind);
        if (option->letter)
            fprintf(out->stream, " [-%c]='%s'", option->letter, kind);
    }
    fputs(" )\n        operands=(", out->stream);
    struct word word;
    for (size_t i = 0; (word = completion_operand(&out->arena, command, i)).name; i++)
        fprintf(out->stream, " '%s'", kind_of(word));
    fputs(" )\n        ;;\n", out->stream);
}

void complete_in_bash(struct output *out)
{
    fputs("_importtrace_describe() {\n    case $1 in\n", out->stream);
    for (size_t i = 0; commands[i]; i++)
        describe(out, commands[i]);
    fputs("    '' | help)\n        options='--help --version'\n        takes=()\n"
          "        operands=('",
          out->stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out->stream, " %s", commands[i]->name);
    fprintf(out->stream, "')\n        ;;\n    esac\n}\n\n%s", script);
}
