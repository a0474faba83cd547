#include "cli/request.h"
#include "cli/source_uses.h"
#include "render/json/commands.h"
#include "render/text/commands.h"

static int answer(struct request *request)
{
    const struct module *module = input_module(&request->input, request->arguments->operands[0]);
    if (!module || !request_open_output(request))
        return STATUS_BAD_INPUT;
    struct why_answer why = why_answer(request->input.analysis, module, source_uses_read);
    if (request->json)
        json_why(&(struct json){.stream = request->out.stream}, NULL, &why);
    else
        print_why(&request->out, &why, request->rows);
    why_answer_free(&why);
    return STATUS_OK;
}

static int run_why(const struct arguments *arguments)
{
    return request_run(arguments, answer);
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
    .options = OPTIONS(&option_top, &option_json, &option_process, &option_output),
    .run = run_why,
};
