#include <sys/param.h>

#include "cli/request.h"
#include "cli/selection.h"
#include "cli/source_uses.h"
#include "render/json/commands.h"
#include "render/text/commands.h"

static const struct command_option option_without = {
    .name = "without",
    .value = "WHAT",
    .help = "what if this MODULE or FILE:LINE went; repeatable"};

static void write_ranking(struct request *request)
{
    const struct analysis *analysis = request->input.analysis;
    uses_read_for_ranking(analysis, source_uses_read);
    struct savings savings = savings_rank(analysis);
    size_t count = request->rows ? MIN(request->rows, savings.count) : savings.count;
    for (size_t i = 0; request->json && i < count; i++)
        saving_describe(analysis, &savings, &savings.items[i]);
    if (request->json)
        json_ranking(&request->out, analysis, &savings, count);
    else
        print_ranking(&request->out, analysis, &savings, request->rows);
    savings_free(&savings);
}

static void write_what_if(struct request *request, const struct selection *selection)
{
    const struct analysis *analysis = request->input.analysis;
    uses_read_statements(analysis, source_uses_read, selection->statements,
                         selection->statement_count);
    struct savings savings = savings_without(analysis, selection->modules, selection->module_count,
                                             selection->statements, selection->statement_count);
    struct saving *saving = savings.items;
    if (!selection->module_count)
        saving->judgement = uses_judge(
            analysis, (struct indexes){saving->labels, saving->statement_count}, &savings.arena);
    if (request->json)
        json_what_if(&request->out, analysis, savings.items);
    else
        print_what_if(&request->out, analysis, selection->modules, selection->module_count,
                      savings.items, request->rows);
    savings_free(&savings);
}

static int answer(struct request *request)
{
    struct selection selection = {0};
    const char *text;
    for (size_t i = 0; (text = arguments_nth(request->arguments, &option_without, i)); i++)
        if (!selection_add(&selection, &request->input, text))
            return STATUS_BAD_INPUT;
    if (!request_open_output(request))
        return STATUS_BAD_INPUT;
    if (arguments_flag(request->arguments, &option_without))
        write_what_if(request, &selection);
    else
        write_ranking(request);
    return STATUS_OK;
}

static int run_savings(const struct arguments *arguments)
{
    return request_run(arguments, answer);
}

const struct command command_savings = {
    .name = "savings",
    .summary = "say which imports to defer, and what that would really save",
    .operands = "TRACE",
    .least_operands = 1,
    .description = "Gives a plan of imports to defer, your own code first, and then ranks import\n"
                   "statements by what deferring each would really save: the modules that nothing\n"
                   "else would load. Each statement has a verdict:\n\n"
                   "  deferrable   start-up does not use the names that it binds\n"
                   "  needed       start-up does, and would pay for the import all the same\n"
                   "  unknown      the evidence is short; 'importtrace run --uses' settles most\n",
    .examples = "importtrace savings trace/\n"
                "importtrace savings trace/ --without pandas\n"
                "importtrace savings trace/ --without app/cli.py:12 --without app/plots.py:3\n",
    .options = OPTIONS(&option_without, &option_top, &option_json, &option_process, &option_output),
    .run = run_savings,
};
