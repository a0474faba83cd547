#include <string.h>

#include "analysis/describe.h"
#include "cli/command.h"
#include "cli/diagnosis.h"
#include "cli/input.h"
#include "cli/output_file.h"
#include "render/json/parts.h"
#include "render/text/doctor.h"
#include "render/text/parts.h"

enum {
    DEFAULT_FINDINGS = 20
};

static const char *severity_choice(size_t index)
{
    return index < SEVERITY_BENIGN ? severity_names[index] : NULL;
}

static const struct command_option option_all = {
    .name = "all", .letter = 'a', .help = "also show harmless cycles and optional imports"};
static const struct command_option option_fail_on = {
    .name = "fail-on",
    .value = "SEVERITY",
    .help = "exit with 1 for a finding this serious or worse",
    .choice = severity_choice};

static void print_tally(struct output *out, const struct analysis *analysis,
                        const struct findings *findings, bool all)
{
    const char *tally = NULL;
    for (enum severity severity = 0; severity < SEVERITY_BENIGN; severity++) {
        const char *words =
            words_count(&out->arena, (int64_t)findings->counts[severity], severity_names[severity]);
        if (findings->counts[severity])
            tally = tally ? arena_printf(&out->arena, "%s, %s", tally, words) : words;
    }
    if (tally)
        print(out, STYLE_HEADING, "%s.", tally);
    else if (analysis_is_log(analysis))
        print(out, STYLE_HEADING, "Nothing could be examined.");
    else
        print(out, STYLE_GOOD, "No problems found in %s.",
              words_count(&out->arena, (int64_t)analysis->profile.loaded_count, "module"));
    if (!all && findings->counts[SEVERITY_BENIGN])
        print(
            out, STYLE_DIM, " --all adds %s.",
            words_count(&out->arena, (int64_t)findings->counts[SEVERITY_BENIGN], "benign finding"));
    print_newline(out);
}

static void print_findings(struct output *out, const struct analysis *analysis,
                           const struct findings *findings, size_t count, size_t top)
{
    for (size_t i = 0; i < count && i < top; i++) {
        const struct process *process = findings->items[i]->span->track->process;
        print_finding(out, findings->items[i]);
        if (analysis->profile.process_count > 1)
            print_line(out, STYLE_DIM, "  Seen in process %lld: %s", (long long)process->pid,
                       words_command_line(&out->arena, process));
        print_newline(out);
    }
    if (count > top)
        print_line(out, STYLE_DIM, "... and %zu more; --top %zu shows them.", count - top, count);
    print_tally(out, analysis, findings, count == findings->count);
    print_notes(out, analysis);
}

static void json_findings(struct output *out, const struct analysis *analysis,
                          const struct findings *findings, size_t count)
{
    struct json json = {.stream = out->stream};
    json_object(&json, NULL);
    json_array(&json, "findings");
    for (size_t i = 0; i < count; i++) {
        json_object(&json, NULL);
        json_finding(&json, findings->items[i]);
        json_end(&json);
    }
    json_end(&json);
    json_notes(&json, analysis);
    json_end(&json);
}

static int status_of(const struct findings *findings, const char *fail_on)
{
    for (enum severity severity = 0; fail_on && severity < SEVERITY_BENIGN; severity++) {
        if (findings->counts[severity])
            return STATUS_CHECK_FAILED;
        if (strcmp(fail_on, severity_names[severity]) == 0)
            break;
    }
    return STATUS_OK;
}

static int run_doctor(const struct arguments *arguments)
{
    bool all = arguments_flag(arguments, &option_all);
    long top = all ? 1L << 30 : DEFAULT_FINDINGS;
    struct input input;
    if (!arguments_integer(arguments, &option_top, 1, &top) ||
        !input_open(&input, arguments->operands[0], arguments_value(arguments, &option_process)))
        return STATUS_BAD_INPUT;
    struct output out;
    int status = STATUS_BAD_INPUT;
    if (output_open(&out, arguments_value(arguments, &option_output))) {
        struct findings findings = diagnose(input.analysis, input.path);
        for (size_t i = 0; i < findings.note_count; i++)
            notes_add(&input.analysis->notes, "%s", findings.notes[i]);
        size_t count = findings.count - (all ? 0 : findings.counts[SEVERITY_BENIGN]);
        if (arguments_flag(arguments, &option_json))
            json_findings(&out, input.analysis, &findings, count);
        else
            print_findings(&out, input.analysis, &findings, count, (size_t)top);
        status =
            output_close(&out, status_of(&findings, arguments_value(arguments, &option_fail_on)));
        findings_free(&findings);
    }
    input_close(&input);
    return status;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "explain failed and suspect imports, with the fix",
    .operands = "TRACE",
    .least_operands = 1,
    .description = "Explains imports that failed, and ones that work but probably not as meant:\n"
                   "cycles, relative imports, hidden modules, swallowed errors and wasted time.\n"
                   "It reads the program's files too, where they are still there.\n",
    .examples = "importtrace run -o trace/ -- python app.py; importtrace doctor trace/\n"
                "importtrace doctor trace/ --fail-on warning\n",
    .options =
        (const struct command_option *const[]){&option_all, &option_fail_on, &option_top,
                                               &option_json, &option_process, &option_output, NULL},
    .run = run_doctor,
};
