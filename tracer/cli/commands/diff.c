#include <string.h>

#include "analysis/uses/reading.h"
#include "cli/arguments.h"
#include "cli/editor.h"
#include "cli/entry_point.h"
#include "cli/file_system.h"
#include "cli/input.h"
#include "cli/output_file.h"
#include "cli/source_uses.h"
#include "render/json/commands.h"
#include "render/page/page.h"
#include "render/text/commands.h"

static const char *format_name(size_t index)
{
    static const char *const names[] = {"text", "json", "html", NULL};
    return names[index];
}

static const struct command_option option_format = OPTION_FORMAT(format_name);

static void write_page(struct output *out, const struct diff *diff)
{
    entry_point_adopt(&diff->new->typical->profile);
    uses_read_for_ranking(diff->new->typical, source_uses_read);
    struct findings findings = diagnose_for_page(diff->new->typical, diff->new->path);
    struct page_answer answer = page_answer(diff->new->typical, &findings, diff, editor_for_plan);
    page_write(out, &answer);
    page_answer_free(&answer);
    findings_free(&findings);
}

static void write_diff(struct output *out, const struct run_set *old, const struct run_set *new,
                       const char *format, size_t rows)
{
    struct diff diff;
    diff_build(&diff, old, new);
    if (strcmp(format, "json") == 0)
        json_diff(&(struct json){.stream = out->stream}, NULL, &diff);
    else if (strcmp(format, "html") == 0)
        write_page(out, &diff);
    else
        print_diff(out, &diff, rows);
    diff_free(&diff);
}

static int run_diff(const struct arguments *arguments)
{
    char *const *paths = arguments->operands;
    const char *format = arguments_format(arguments, &option_format);
    if (!format)
        return STATUS_BAD_INPUT;
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return usage_error(arguments->command, "only one of OLD and NEW can be standard input");

    struct run_set old = {0}, new = {0};
    struct output out;
    int status = STATUS_BAD_INPUT;
    if (run_set_open(&old, paths[0]) && run_set_open(&new, paths[1]) &&
        output_open(&out, arguments_value(arguments, &option_output))) {
        write_diff(&out, &old, &new, format, arguments_count(arguments, &option_top));
        status = output_close(&out, STATUS_OK);
    }
    run_set_free(&old);
    run_set_free(&new);
    return status;
}

const struct command command_diff = {
    .name = "diff",
    .summary = "compare two traces",
    .operands = "OLD NEW",
    .least_operands = 2,
    .description =
        "Shows the modules that were added and removed, the imports that brought them in,\n"
        "and the times that changed. Given two recordings of 'run --repeat', it compares\n"
        "medians and tells a change from noise. Either may be an -X importtime log.\n",
    .examples = "importtrace diff before/ after/\n"
                "importtrace diff before/ after/ --json | jq -r '.added[].name'\n"
                "importtrace diff before/ after/ --format html -o diff.html\n"
                "importtrace diff old.log new.log\n",
    .options = OPTIONS(&option_format, &option_json, &option_top, &option_output),
    .run = run_diff,
};
