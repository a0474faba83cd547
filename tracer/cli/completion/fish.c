#include "base/words.h"
#include "cli/completion/completion.h"

/* The arguments of the first and the third function are the options, as argparse writes them. */
static const char script[] =
    "function __importtrace_operands\n"
    "    argparse $argv -- (commandline -opc)[3..] 2>/dev/null\n"
    "    and for word in $argv; echo $word; end\n"
    "end\n\n"
    "function __importtrace_is\n"
    "    set -l words (commandline -opc)\n"
    "    test \"$words[2]\" = $argv[1]\n"
    "end\n\n"
    "function __importtrace_command_line\n"
    "    set -l words (string escape -- (__importtrace_operands $argv)) (commandline -ct)\n"
    "    complete --do-complete=\"$words\"\n"
    "end\n\n"
    "complete -c importtrace -f\n"
    "complete -c importtrace -n \"__importtrace_is ''\" -l help -d 'show help'\n"
    "complete -c importtrace -n \"__importtrace_is ''\" -l version -d 'show the version'\n";

static const char *quoted(struct arena *arena, const char *text)
{
    return arena_printf(arena, "'%s'", backslashed(arena, text, "'\\"));
}

static const char *option_specs(struct arena *arena, const struct command *command)
{
    const char *specs = command->parsing == PARSE_UNTIL_OPERAND ? "--stop-nonopt" : "";
    const struct command_option *option;
    for (size_t i = 0; (option = completion_option(command, i)); i++)
        specs = arena_printf(arena, "%s %.1s%s%s%s", specs, &option->letter,
                             option->letter ? "/" : "", option->name, option->value ? "=" : "");
    return specs;
}

static const char *offer(struct arena *arena, struct word word, const char *specs)
{
    switch (word.kind) {
    case WORD_CHOICE:
        return arena_printf(arena, "-f -a '%s'", word.choices);
    case WORD_PATH:
        return "-F";
    case WORD_PID:
        return "-f -a '(__fish_complete_pids)'";
    case WORD_COMMAND:
        return arena_printf(arena, "-f -a '(__importtrace_command_line %s)'", specs);
    default:
        return "-f";
    }
}

static void describe(struct output *out, const struct command *command)
{
    struct arena *arena = &out->arena;
    const char *specs = option_specs(arena, command);
    const char *start =
        arena_printf(arena, "complete -c importtrace -n '__importtrace_is %s", command->name);
    const char *count =
        arena_printf(arena, "; and test (count (__importtrace_operands %s))", specs);
    fprintf(out->stream,
            "\ncomplete -c importtrace -n \"__importtrace_is ''; or __importtrace_is help\" -a %s "
            "-d %s\n",
            command->name, quoted(arena, command->summary));
    bool until_operand = command->parsing == PARSE_UNTIL_OPERAND;
    const struct command_option *option;
    for (size_t i = 0; (option = completion_option(command, i)); i++) {
        fprintf(out->stream, "%s%s%s' -l %s -d %s", start, until_operand ? count : "",
                until_operand ? " = 0" : "", option->name, quoted(arena, option->help));
        if (option->letter)
            fprintf(out->stream, " -s %c", option->letter);
        if (option->value)
            fprintf(out->stream, " -r %s", offer(arena, completion_value(arena, option), specs));
        fputc('\n', out->stream);
    }
    struct word word;
    for (size_t i = 0; (word = completion_operand(arena, command, i)).name; i++)
        fprintf(out->stream, "%s%s %s %zu' %s\n", start, count, until_operand ? "-ge" : "=", i,
                offer(arena, word, specs));
}

void complete_in_fish(struct output *out)
{
    fputs(script, out->stream);
    for (size_t i = 0; commands[i]; i++)
        describe(out, commands[i]);
}
