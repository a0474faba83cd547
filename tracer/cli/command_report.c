#include <string.h>

#include "cli/command.h"
#include "cli/format.h"
#include "cli/input.h"

#define ENTRY(name) &format_##name,
static const struct format *const formats[] = {
#include "formats.inc"
};
#undef ENTRY

static const char *format_name(size_t index)
{
    return index < COUNT_OF(formats) ? formats[index]->name : NULL;
}

static const struct command_option option_format = {
    .name = "format", .letter = 'f', .value = "FORMAT", .help = "one of", .choice = format_name};

static int run_report(const struct arguments *arguments)
{
    const struct format *format = &format_text;
    const char *name = arguments_value(arguments, &option_format);
    for (size_t i = 0; name && i < COUNT_OF(formats); i++)
        if (strcmp(formats[i]->name, name) == 0)
            format = formats[i];
    struct input input;
    if (!input_open(&input, arguments->operands[0], arguments_value(arguments, &option_process)))
        return STATUS_BAD_INPUT;
    struct output out;
    int status = STATUS_BAD_INPUT;
    if (output_open(&out, arguments_value(arguments, &option_output))) {
        format->write(&out, &(struct report){.analysis = input.analysis, .path = input.path});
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
    .description = "Shows where the import time went.\n",
    .examples = "importtrace report trace/\n",
    .options = (const struct command_option *const[]){&option_format, &option_process,
                                                      &option_output, NULL},
    .run = run_report,
};
