#include <stdlib.h>

#include "analysis/describe.h"
#include "base/table.h"
#include "cli/command.h"
#include "cli/output_file.h"
#include "cli/selection.h"
#include "render/json/parts.h"
#include "render/text/parts.h"
#include "render/text/savings.h"
#include "render/text/summary.h"

enum {
    DEFAULT_ROWS = 10
};

static const struct command_option option_without = {
    .name = "without",
    .value = "WHAT",
    .help = "what if this MODULE or FILE:LINE went; repeatable"};

static const char unknowable[] =
    "The trace shows who imports a module, not who uses it. A deferred import is still paid at its "
    "first use, so it saves nothing if start-up needs the name, as for a base class or a "
    "decorator.";

static size_t count_own(const struct savings *savings)
{
    size_t count = 0;
    while (count < savings->count && savings->items[count].own)
        count++;
    return count;
}

/* Returns how many it described. */
static size_t describe_first(const struct analysis *analysis, struct savings *savings, size_t start,
                             size_t end, size_t rows)
{
    size_t count = end - start < rows ? end - start : rows;
    for (size_t i = start; i < start + count; i++)
        saving_describe(analysis, savings, &savings->items[i]);
    return count;
}

static void print_part(struct output *out, const struct analysis *analysis, struct savings *savings,
                       const char *title, size_t start, size_t end, size_t rows)
{
    if (start == end)
        return;
    print_newline(out);
    print_line(out, STYLE_HEADING, "%s", title);
    print_savings(out, savings->items + start, describe_first(analysis, savings, start, end, rows),
                  end - start);
}

static void print_ranking(struct output *out, const struct analysis *analysis,
                          struct savings *savings, size_t rows)
{
    size_t own = count_own(savings);
    print_headline(out, analysis);
    print_part(out, analysis, savings, "In your code", 0, own, rows);
    print_part(out, analysis, savings, "In libraries", own, savings->count, rows);
    print_newline(out);
    if (savings->count) {
        print_wrapped(out, STYLE_DIM, "",
                      "Savings do not add up: give several --without to see a combination. "
                      "A statement marked [in f] is already inside f, and ran because f did.");
        print_wrapped(out, STYLE_DIM, "", unknowable);
    } else if (analysis_is_log(analysis)) {
        print_line(out, STYLE_PLAIN,
                   "An -X importtime log has no statements to rank. Try --without MODULE.");
    } else {
        print_line(out, STYLE_PLAIN,
                   "No import statement would save a module if it were deferred.");
    }
}

static void write_ranking(struct output *out, const struct analysis *analysis, bool as_json,
                          size_t top)
{
    struct savings savings = savings_rank(analysis);
    if (as_json) {
        struct json json = {.stream = out->stream};
        json_object(&json, NULL);
        json_microseconds(&json, "total_us", analysis->profile.total_ns);
        json_savings(
            &json, "savings", savings.items,
            describe_first(analysis, &savings, 0, savings.count, top ? top : savings.count));
        json_notes(&json, analysis);
        json_end(&json);
    } else {
        print_ranking(out, analysis, &savings, top ? top : DEFAULT_ROWS);
        print_notes(out, analysis);
    }
    savings_free(&savings);
}

/* The surprise in a what-if is usually a module that stays. */
static void print_kept(struct output *out, const struct analysis *analysis,
                       const struct saving *saving)
{
    for (size_t i = 0; i < saving->statement_count; i++) {
        const struct module *target =
            profile_module_of(&analysis->profile, saving->statements[i]->span);
        bool stays = target && target->state != MODULE_NOT_FOUND && target->state != MODULE_RAISED;
        for (size_t j = 0; stays && j < saving->module_count; j++)
            stays = saving->modules[j] != target;
        for (size_t j = 0; stays && j < i; j++)
            stays = saving->statements[j]->target != target->name;
        if (stays)
            print_line(out, STYLE_WARNING, "%s would still load: see 'importtrace why'.",
                       target->name);
    }
}

static void print_what_if(struct output *out, const struct analysis *analysis,
                          const struct selection *selection, const struct saving *saving,
                          size_t rows)
{
    struct arena *arena = &out->arena;
    struct table table = {.columns = {{NULL, true, STYLE_NAME}, {.left_aligned = true}}};
    print_line(out, STYLE_HEADING, "Without");
    for (size_t i = 0; i < selection->module_count; i++)
        table_add(&table, (struct row){{selection->modules[i]->name}});
    table_print(out, &table, 0);
    print_statements(out, saving->statements, saving->statement_count, SIZE_MAX);
    print_newline(out);
    print(out, STYLE_GOOD, "Saves %s", words_cost(arena, saving->saved));
    print_line(out, STYLE_PLAIN, ", out of %s. Cumulative time would promise %s.",
               words_time(arena, analysis->profile.total_ns),
               words_time(arena, saving->cumulative_ns));
    print_kept(out, analysis, saving);

    table =
        (struct table){.columns = {{.heading = "self"}, {"no longer loaded", true, STYLE_NAME}}};
    for (size_t i = 0; i < saving->module_count && i < rows; i++)
        table_add(&table, (struct row){{words_time(arena, saving->modules[i]->self_ns),
                                        saving->modules[i]->name}});
    if (saving->module_count)
        print_newline(out);
    table_print(out, &table, saving->module_count);

    table = (struct table){.columns = {{"where", true, STYLE_NAME},
                                       {"side effect that would move", true, STYLE_WARNING}}};
    for (size_t i = 0; i < saving->effect_count && i < rows; i++)
        table_add(&table, (struct row){{place_of_span(arena, saving->effects[i]),
                                        words_effect(arena, saving->effects[i])}});
    if (saving->effect_count)
        print_newline(out);
    table_print(out, &table, saving->effect_count);
    print_newline(out);
    print_wrapped(out, STYLE_DIM, "", unknowable);
    print_notes(out, analysis);
}

static void write_what_if(struct output *out, const struct analysis *analysis,
                          const struct selection *selection, bool as_json, size_t top)
{
    struct savings savings = savings_without(analysis, selection->modules, selection->module_count,
                                             selection->statements, selection->statement_count);
    if (as_json) {
        struct json json = {.stream = out->stream};
        json_object(&json, NULL);
        json_microseconds(&json, "total_us", analysis->profile.total_ns);
        json_saving(&json, savings.items);
        json_notes(&json, analysis);
        json_end(&json);
    } else {
        print_what_if(out, analysis, selection, savings.items, top ? top : DEFAULT_ROWS);
    }
    savings_free(&savings);
}

static int run_savings(const struct arguments *arguments)
{
    long top = 0;
    struct input input;
    if (!arguments_integer(arguments, &option_top, 1, &top) ||
        !input_open(&input, arguments->operands[0], arguments_value(arguments, &option_process)))
        return STATUS_BAD_INPUT;
    struct selection selection = {0};
    bool valid = true;
    const char *text;
    for (size_t i = 0; valid && (text = arguments_nth(arguments, &option_without, i)); i++)
        valid = selection_add(&selection, &input, text);

    struct output out;
    int status = STATUS_BAD_INPUT;
    if (valid && output_open(&out, arguments_value(arguments, &option_output))) {
        bool as_json = arguments_flag(arguments, &option_json);
        if (arguments_flag(arguments, &option_without))
            write_what_if(&out, input.analysis, &selection, as_json, (size_t)top);
        else
            write_ranking(&out, input.analysis, as_json, (size_t)top);
        status = output_close(&out, STATUS_OK);
    }
    selection_free(&selection);
    input_close(&input);
    return status;
}

const struct command command_savings = {
    .name = "savings",
    .summary = "rank imports by what deferring them would really save",
    .operands = "TRACE",
    .least_operands = 1,
    .description = "Ranks import statements by what deferring them would really save: the modules\n"
                   "that nothing else would load. Your own code comes first. Statements that pay\n"
                   "only together are listed together.\n",
    .examples = "importtrace savings trace/\n"
                "importtrace savings trace/ --without pandas\n"
                "importtrace savings trace/ --without app/cli.py:12 --without app/plots.py:3\n",
    .options = (const struct command_option *const[]){&option_without, &option_top, &option_json,
                                                      &option_process, &option_output, NULL},
    .run = run_savings,
};
