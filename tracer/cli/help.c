#include "cli/help.h"

#include <string.h>

#include "base/output.h"

enum {
    HELP_COLUMN = 26,
    LINE_WIDTH = 80
};

bool is_help_option(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static void print_indented(FILE *stream, const char *lines)
{
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        fprintf(stream, "%s%.*s\n", length ? "  " : "", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

static void print_option(FILE *stream, const struct command_option *option)
{
    int width =
        option->letter ? fprintf(stream, "  -%c, ", option->letter) : fprintf(stream, "      ");
    width += fprintf(stream, "--%s %s", option->name, option->value ? option->value : "");
    if (width >= HELP_COLUMN) {
        fputc('\n', stream);
        width = 0;
    }
    fprintf(stream, "%*s%s", HELP_COLUMN - width, "", option->help);
    width = LINE_WIDTH;
    for (size_t i = 0; option->choice && option->choice(i); i++) {
        if (width + (int)strlen(option->choice(i)) + 2 > LINE_WIDTH)
            width = fprintf(stream, "\n%*s", HELP_COLUMN + 1, "") - 1;
        width += fprintf(stream, " %s%s", option->choice(i), option->choice(i + 1) ? "," : "");
    }
    fputc('\n', stream);
}

void help_print_usage(FILE *stream, const struct command *command)
{
    fprintf(stream, "Usage: importtrace %s %s%s\n", command->name,
            command->options ? "[OPTION]... " : "", command->operands);
    if (command->may_take_command)
        fprintf(stream, "       importtrace %s [OPTION]... -- COMMAND...\n", command->name);
}

int help_command(const struct command *command)
{
    struct output out = output_to(stdout);
    help_print_usage(out.stream, command);
    fprintf(out.stream, "\n%s\nOptions:\n", command->description);
    for (size_t i = 0; command->options && command->options[i]; i++)
        print_option(out.stream, command->options[i]);
    print_option(out.stream,
                 &(struct command_option){.name = "help", .letter = 'h', .help = "show this help"});
    fputs("\nExamples:\n", out.stream);
    print_indented(out.stream, command->examples);
    return output_close(&out, STATUS_OK);
}

void help_print_overview(FILE *stream)
{
    fputs("Usage: importtrace COMMAND [ARGUMENT]...\n\n"
          "Traces Python's imports, and tells you what they cost and why they happen.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(stream, "  %-12s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  importtrace run -o trace/ -- python app.py   record, and print a summary\n"
          "  python -X importtrace=trace/ app.py          record only\n"
          "  importtrace savings trace/                   what to change\n"
          "  importtrace fix -- python app.py             a checked patch that changes it\n"
          "  importtrace doctor trace/                    why an import failed\n"
          "  importtrace why numpy trace/                 who imports it\n"
          "  importtrace view trace/                      the flame graph\n\n"
          "A TRACE is a file, a directory of them, or - for standard input.\n"
          "Exit status: 0 fine, 1 a check failed, 2 bad usage or input.\n"
          "See also 'importtrace COMMAND --help' and 'importtrace --version'.\n",
          stream);
}
