#include <string.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/output_file.h"
#include "render/text/sections.h"

static const struct format *const formats[] = {&format_folded, &format_html, &format_json,
                                               &format_svg,    &format_text, &format_tree};

static const char *format_name(size_t index)
{
    return index < COUNT_OF(formats) ? formats[index]->name : NULL;
}

static const char *measure_name(size_t index)
{
    return index < MEASURE_COUNT ? measure_names[index] : NULL;
}

static const struct command_option option_format = {.name = "format",
                                                    .letter = 'f',
                                                    .value = "FORMAT",
                                                    .help = "text by default",
                                                    .choice = format_name};
static const struct command_option option_show = {.name = "show",
                                                  .value = "LIST",
                                                  .help = "this list, not the summary; repeatable",
                                                  .choice = section_name};
static const struct command_option option_sort = {
    .name = "sort", .value = "MEASURE", .help = "self time by default", .choice = measure_name};
static const struct command_option option_min_ms = {
    .name = "min-ms", .value = "MS", .help = "the least total in a tree; 1% of the run by default"};

/* The parser has checked that it is one of them. */
static size_t choice_index(const struct command_option *option, const char *value)
{
    size_t index = 0;
    while (strcmp(option->choice(index), value) != 0)
        index++;
    return index;
}

/* NULL after an error. */
static const struct format *choose_format(const struct arguments *arguments)
{
    const char *name = arguments_value(arguments, &option_format);
    bool json = arguments_flag(arguments, &option_json);
    const struct format *format = name   ? formats[choice_index(&option_format, name)]
                                  : json ? &format_json
                                         : &format_text;
    if (json && format != &format_json)
        usage_error(arguments->command, "--json and --format %s exclude each other", name);
    else if (arguments_flag(arguments, &option_show) && format != &format_text)
        usage_error(arguments->command, "--show is for the text format");
    else if (arguments_flag(arguments, &option_min_ms) && format != &format_tree)
        usage_error(arguments->command, "--min-ms is for --format tree");
    else
        return format;
    return NULL;
}

static int run_report(const struct arguments *arguments)
{
    const struct format *format = choose_format(arguments);
    long top = 0;
    double min_ms = 0;
    struct input input;
    if (!format || !arguments_integer(arguments, &option_top, 1, &top) ||
        !arguments_number(arguments, &option_min_ms, 0, &min_ms) ||
        !input_open(&input, arguments->operands[0], arguments_value(arguments, &option_process)))
        return STATUS_BAD_INPUT;

    struct report report = {.analysis = input.analysis,
                            .path = input.path,
                            .top = (size_t)top,
                            .min_ms = arguments_flag(arguments, &option_min_ms) ? &min_ms : NULL};
    const char *value = arguments_value(arguments, &option_sort);
    if (value)
        report.order = choice_index(&option_sort, value);
    for (size_t i = 0; (value = arguments_nth(arguments, &option_show, i)); i++)
        report.sections |= 1U << choice_index(&option_show, value);

    struct output out;
    int status = STATUS_BAD_INPUT;
    if (output_open(&out, arguments_value(arguments, &option_output))) {
        format->write(&out, &report);
        status = output_close(&out, STATUS_OK);
    }
    input_close(&input);
    return status;
}

const struct command command_report = {
    .name = "report",
    .summary = "show where the import time went",
    .operands = "TRACE",
    .least_operands = 1,
    .description =
        "Shows where the import time went, and the best imports to defer.\n\n"
        "  self       a module's own time, without its imports, collections and lock waits\n"
        "  total      with all that it happened to import first, as in -X importtime\n"
        "  retained   with only what nothing else needs: what dropping it would save\n",
    .examples = "importtrace report trace/\n"
                "importtrace report trace/ --show modules --sort memory --top 30\n"
                "importtrace report trace/ --format tree --min-ms 5\n"
                "importtrace report trace/ --format html -o imports.html\n"
                "importtrace report trace/ --format folded | flamegraph.pl > imports.svg\n"
                "python -X importtime app.py 2>&1 | importtrace report -\n",
    .options = (const struct command_option *const[]){&option_format, &option_json, &option_show,
                                                      &option_sort, &option_top, &option_min_ms,
                                                      &option_process, &option_output, NULL},
    .run = run_report,
};
