#include <string.h>

#include "cli/crash_summary.h"
#include "cli/request.h"
#include "cli/source_uses.h"
#include "render/export/export.h"
#include "render/json/commands.h"
#include "render/text/commands.h"
#include "render/text/sections.h"

/* What was asked for. Each format works out its answer, and then renders it. */
struct question {
    const struct input *input;
    enum measure order;
    size_t top;
    unsigned sections;
    const double *min_ms;
};

static void write_folded(struct output *out, const struct question *question)
{
    struct stacks_answer answer = stacks_answer(question->input->analysis);
    export_folded(out, &answer);
    stacks_answer_free(&answer);
}

static void write_page(struct output *out, const struct question *question)
{
    write_html(out, question->input);
}

static void write_json(struct output *out, const struct question *question)
{
    const struct analysis *analysis = question->input->analysis;
    uses_read_for_suggestions(analysis, source_uses_read);
    struct report_answer answer = report_answer(analysis, question->order, REPORT_WHOLE);
    json_report(&(struct json){.stream = out->stream}, NULL, &answer);
    report_answer_free(&answer);
}

static void write_svg(struct output *out, const struct question *question)
{
    struct flame_answer answer = flame_answer(question->input->analysis, question->order);
    export_svg(out, &answer);
    flame_answer_free(&answer);
}

static void write_text(struct output *out, const struct question *question)
{
    const struct analysis *analysis = question->input->analysis;
    if (!question->sections && crash_summary_print(out, analysis, question->input->path))
        return;
    if (!question->sections)
        uses_read_for_suggestions(analysis, source_uses_read);
    struct report_answer answer = report_answer(
        analysis, question->order, question->sections ? REPORT_DETAILS : REPORT_ADVICE);
    print_report(
        out, &(struct report){&answer, question->input->path, question->top, question->sections});
    report_answer_free(&answer);
}

static void write_tree(struct output *out, const struct question *question)
{
    struct tree_answer answer = tree_answer(question->input->analysis, question->min_ms);
    print_tree(out, &answer);
    tree_answer_free(&answer);
}

static const struct {
    const char *name;
    void (*write)(struct output *out, const struct question *question);
} formats[] = {{"folded", write_folded}, {"html", write_page}, {"json", write_json},
               {"svg", write_svg},       {"text", write_text}, {"tree", write_tree}};

static const char *format_name(size_t index)
{
    return index < COUNT_OF(formats) ? formats[index].name : NULL;
}

static const char *measure_name(size_t index)
{
    return index < MEASURE_COUNT ? measure_names[index] : NULL;
}

static const struct command_option option_format = OPTION_FORMAT(format_name);
static const struct command_option option_show = {.name = "show",
                                                  .value = "LIST",
                                                  .help = "this list, not the summary; repeatable",
                                                  .choice = section_name};
static const struct command_option option_sort = {
    .name = "sort", .value = "MEASURE", .help = "self time by default", .choice = measure_name};
static const struct command_option option_min_ms = {
    .name = "min-ms", .value = "MS", .help = "the least total in a tree; 1% of the run by default"};

/* The parser has already checked that `value` is one of the option's choices. */
static size_t choice_index(const struct command_option *option, const char *value)
{
    size_t index = 0;
    while (strcmp(option->choice(index), value) != 0)
        index++;
    return index;
}

static int answer(struct request *request)
{
    const struct arguments *arguments = request->arguments;
    double min_ms;
    if (!arguments_number(arguments, &option_min_ms, 0, &min_ms) || !request_open_output(request))
        return STATUS_BAD_INPUT;
    struct question question = {.input = &request->input,
                                .top = request->rows,
                                .min_ms =
                                    arguments_flag(arguments, &option_min_ms) ? &min_ms : NULL};
    const char *value = arguments_value(arguments, &option_sort);
    if (value)
        question.order = choice_index(&option_sort, value);
    for (size_t i = 0; (value = arguments_nth(arguments, &option_show, i)); i++)
        question.sections |= 1U << choice_index(&option_show, value);
    const char *format = arguments_format(arguments, &option_format);
    formats[choice_index(&option_format, format)].write(&request->out, &question);
    return STATUS_OK;
}

static int run_report(const struct arguments *arguments)
{
    const char *format = arguments_format(arguments, &option_format);
    if (!format)
        return STATUS_BAD_INPUT;
    if (arguments_flag(arguments, &option_show) && strcmp(format, "text") != 0)
        return usage_error(arguments->command, "--show is for the text format");
    if (arguments_flag(arguments, &option_min_ms) && strcmp(format, "tree") != 0)
        return usage_error(arguments->command, "--min-ms is for --format tree");
    return request_run(arguments, answer);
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
    .options = OPTIONS(&option_format, &option_json, &option_show, &option_sort, &option_top,
                       &option_min_ms, &option_process, &option_output),
    .run = run_report,
};
