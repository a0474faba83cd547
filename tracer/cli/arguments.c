#include "cli/arguments.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/near_names.h"
#include "base/output.h"
#include "cli/help.h"

enum {
    GO_ON = -1,
    FIRST_LONG_CODE = 256
};

struct given_option {
    const struct command_option *option;
    const char *value;
};

int usage_error(const struct command *command, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fail("%s", arena_vprintf(command_arena, format, values));
    va_end(values);
    help_print_usage(stderr, command);
    fprintf(stderr, "Try 'importtrace %s --help'.\n", command->name);
    return STATUS_BAD_INPUT;
}

static int check_choice(const struct command *command, struct given_option given)
{
    const char *choice, *all = "";
    for (size_t i = 0; (choice = given.option->choice(i)); i++) {
        if (strcmp(choice, given.value) == 0)
            return GO_ON;
        all = arena_printf(command_arena, "%s%s%s", all, i ? ", " : "", choice);
    }
    return usage_error(command, "--%s takes one of %s, not '%s'", given.option->name, all,
                       given.value);
}

static int check_count(const struct command *command, struct given_option given)
{
    char *end;
    errno = 0;
    if (strtol(given.value, &end, 10) >= 1 && !*end && !errno)
        return GO_ON;
    return usage_error(command, "--%s takes a whole number from 1 up, not '%s'", given.option->name,
                       given.value);
}

static int refuse_option(const struct command *command, int code, const char *word)
{
    if (code == ':')
        return usage_error(command, "%s needs a value", word);
    if (command->options && optopt >= FIRST_LONG_CODE)
        return usage_error(command, "--%s takes no value",
                           command->options[optopt - FIRST_LONG_CODE]->name);
    if (optopt)
        return usage_error(command, "unknown option -%c", optopt);
    word = arena_printf(command_arena, "%.*s", (int)strcspn(word, "="), word);
    struct near_names near = {.wanted = word + strspn(word, "-")};
    for (size_t i = 0; command->options && command->options[i]; i++)
        near_names_offer(&near, command->options[i]->name);
    if (near.count)
        return usage_error(command, "unknown option %s; did you mean --%s?", word, near.names[0]);
    return usage_error(command, "unknown option %s", word);
}

static int parse_options(struct arguments *arguments, int argc, char **argv)
{
    const struct command *command = arguments->command;
    size_t count = 0;
    while (command->options && command->options[count])
        count++;
    struct option *table = arena_array(command_arena, count + 2, sizeof *table);
    const char *letters = command->parsing == PARSE_UNTIL_OPERAND ? "+:h" : ":h";
    for (size_t i = 0; i < count; i++) {
        const struct command_option *option = command->options[i];
        table[i] = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, FIRST_LONG_CODE + (int)i};
        if (option->letter)
            letters = arena_printf(command_arena, "%s%c%s", letters, option->letter,
                                   option->value ? ":" : "");
    }
    table[count] = (struct option){"help", no_argument, NULL, 'h'};

    int status = GO_ON, code, dashes = 1;
    while (dashes < argc && strcmp(argv[dashes], "--") != 0)
        dashes++;
    optind = 0;
    while (status == GO_ON && (code = getopt_long(argc, argv, letters, table, NULL)) != -1) {
        if (code == 'h')
            return help_command(command);
        size_t i = 0;
        while (i < count && code != table[i].val && code != command->options[i]->letter)
            i++;
        if (i == count)
            return refuse_option(command, code, argv[optind - 1]);
        struct given_option given = {command->options[i], optarg ? optarg : ""};
        ARENA_APPEND(command_arena, arguments->options, arguments->option_count, given);
        if (given.option->choice)
            status = check_choice(command, given);
        else if (given.option->counts)
            status = check_count(command, given);
    }
    arguments->operands = argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    arguments->is_command = command->may_take_command && optind == dashes + 1;
    return status;
}

static int check_operands(const struct arguments *arguments)
{
    const struct command *command = arguments->command;
    if (arguments->operand_count < command->least_operands)
        return usage_error(command, "%s needs %s", command->name, command->operands);
    if (arguments->operand_count > command->least_operands && !arguments->is_command &&
        !strstr(command->operands, "..."))
        return usage_error(command, "unexpected argument '%s'",
                           arguments->operands[command->least_operands]);
    return GO_ON;
}

int command_main(const struct command *command, int argc, char **argv)
{
    struct arguments arguments = {command, argv + 1, (size_t)argc - 1, NULL, 0, false};
    int status = GO_ON;
    if (command->parsing != PARSE_ONLY_HELP) {
        status = parse_options(&arguments, argc, argv);
        if (status == GO_ON)
            status = check_operands(&arguments);
    } else if (argc > 1 && is_help_option(argv[1])) {
        status = help_command(command);
    }
    return status == GO_ON ? command->run(&arguments) : status;
}

const char *arguments_nth(const struct arguments *arguments, const struct command_option *option,
                          size_t index)
{
    for (size_t i = 0; i < arguments->option_count; i++)
        if (arguments->options[i].option == option && index-- == 0)
            return arguments->options[i].value;
    return NULL;
}

const char *arguments_value(const struct arguments *arguments, const struct command_option *option)
{
    for (size_t i = arguments->option_count; i-- > 0;)
        if (arguments->options[i].option == option)
            return arguments->options[i].value;
    return NULL;
}

bool arguments_flag(const struct arguments *arguments, const struct command_option *option)
{
    return arguments_value(arguments, option) != NULL;
}

bool arguments_number(const struct arguments *arguments, const struct command_option *option,
                      double least, double *result)
{
    const char *text = arguments_value(arguments, option);
    if (!text)
        return true;
    char *end;
    *result = strtod(text, &end);
    if (end != text && !*end && isfinite(*result) && *result >= least)
        return true;
    usage_error(arguments->command, "--%s takes a number from %g up, not '%s'", option->name, least,
                text);
    return false;
}

size_t arguments_count(const struct arguments *arguments, const struct command_option *option)
{
    const char *text = arguments_value(arguments, option);
    return text ? strtoul(text, NULL, 10) : 0;
}

const char *arguments_format(const struct arguments *arguments, const struct command_option *option)
{
    const char *format = arguments_value(arguments, option);
    if (!arguments_flag(arguments, &option_json))
        return format ? format : "text";
    if (!format || strcmp(format, "json") == 0)
        return "json";
    usage_error(arguments->command, "--json and --format %s exclude each other", format);
    return NULL;
}
