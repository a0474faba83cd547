

#include "cli/editor.h"
#include "cli/request.h"
#include "cli/selection.h"
#include "cli/source_uses.h"
#include "render/json/commands.h"
#include "render/text/commands.h"

enum {
    RANKING_ROWS = 10
};

static const struct command_option option_without = {
    .name = "without",
    .value = "WHAT",
    .help = "what if this MODULE or FILE:LINE went; repeatable"};

static void write_ranking(struct request *request)
{
    const struct analysis *analysis = request->input.analysis;
    uses_read_for_ranking(analysis, source_uses_read);
    size_t rows = request->rows ? request->rows : request->json ? SIZE_MAX : RANKING_ROWS;
    struct savings_answer answer = savings_answer(analysis, rows, editor_for_plan);
    savings_find_remaining(&answer, source_remaining_read);
    if (request->json)
        json_ranking(&(struct json){.stream = request->out.stream}, NULL, &answer);
    else
        print_ranking(&request->out, &answer, rows);
    savings_answer_free(&answer);
}

static void write_what_if(struct request *request, const struct selection *selection)
{
    const struct analysis *analysis = request->input.analysis;
    uses_read_statements(analysis, source_uses_read, selection->statements,
                         selection->statement_count);
    struct what_if_answer answer =
        what_if_answer(analysis, selection->modules, selection->module_count, selection->statements,
                       selection->statement_count);
    if (request->json)
        json_what_if(&(struct json){.stream = request->out.stream}, NULL, &answer);
    else
        print_what_if(&request->out, &answer, request->rows ? request->rows : RANKING_ROWS);
    what_if_answer_free(&answer);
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
                   "  unknown      the evidence is short; 'importtrace fix' tries your own\n",
    .examples = "importtrace savings trace/\n"
                "importtrace savings trace/ --without pandas\n"
                "importtrace savings trace/ --without app/cli.py:12 --without app/plots.py:3\n",
    .options = OPTIONS(&option_without, &option_top, &option_json, &option_process, &option_output),
    .run = run_savings,
};
