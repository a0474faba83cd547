#include "render/text/why.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output_file.h"

enum {
    DEFAULT_ROWS = 50
};

static int run_why(const struct arguments *arguments)
{
    long top = DEFAULT_ROWS;
    struct input input;
    if (!arguments_integer(arguments, &option_top, 1, &top) ||
        !input_open(&input, arguments->operands[1], arguments_value(arguments, &option_process)))
        return STATUS_BAD_INPUT;
    const struct module *module = input_module(&input, arguments->operands[0]);
    struct output out;
    int status = STATUS_BAD_INPUT;
    if (module && output_open(&out, arguments_value(arguments, &option_output))) {
        struct answer answer = why_answer(input.analysis, module);
        if (arguments_flag(arguments, &option_json))
            json_answer(&out, &answer);
        else
            print_answer(&out, &answer, (size_t)top);
        answer_free(&answer);
        status = output_close(&out, STATUS_OK);
    }
    input_close(&input);
    return status;
}

const struct command command_why = {
    .name = "why",
    .summary = "show who imports a module, and how to be rid of it",
    .operands = "MODULE TRACE",
    .least_operands = 2,
    .description = "Shows the chain that first loaded MODULE, its other importers, the fewest\n"
                   "statements whose removal drops it, and the search that found it.\n",
    .examples = "importtrace why numpy trace/\n"
                "importtrace why urllib3.util.ssl_ trace/ --json | jq .cut\n",
    .options = (const struct command_option *const[]){&option_top, &option_json, &option_process,
                                                      &option_output, NULL},
    .run = run_why,
};
