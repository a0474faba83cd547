#include <string.h>

#include "cli/file_system.h"
#include "cli/request.h"
#include "render/json/commands.h"
#include "render/text/commands.h"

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

static const struct command_option option_patch = {.name = "patch",
                                                   .help = "write the fixes to source as a patch"};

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

/* The patch's bytes are the source's own, so they go out as they are. */
static void write_patch(struct output *out, const struct findings *findings)
{
    fputs(findings->patch ? findings->patch : "", out->stream);
    struct output remarks = output_to(stderr);
    print_patch_account(&remarks, findings);
    output_close(&remarks, STATUS_OK);
}

static int answer(struct request *request)
{
    bool patch = arguments_flag(request->arguments, &option_patch);
    if (!(patch ? request_open_output_for_project(request) : request_open_output(request)))
        return STATUS_BAD_INPUT;
    struct analysis *analysis = request->input.analysis;
    struct findings findings =
        diagnose_for_patch(analysis, request->input.path, patch ? "." : NULL);
    /* The text has one list of notes. The JSON joins the two by itself. */
    for (size_t i = 0; !request->json && i < findings.notes.count; i++)
        notes_add(&analysis->notes, "%s", findings.notes.items[i]);
    bool all = arguments_flag(request->arguments, &option_all);
    struct doctor_answer doctor = doctor_answer(analysis, &findings, all);
    if (patch)
        write_patch(&request->out, &findings);
    else if (request->json)
        json_doctor(&(struct json){.stream = request->out.stream}, NULL, &doctor);
    else
        print_doctor(&request->out, &doctor, all && !request->rows ? doctor.count : request->rows);
    int status = status_of(&findings, arguments_value(request->arguments, &option_fail_on));
    findings_free(&findings);
    return status;
}

extern const struct command command_doctor;

static int run_doctor(const struct arguments *arguments)
{
    if (arguments_flag(arguments, &option_patch) && arguments_flag(arguments, &option_json))
        return usage_error(&command_doctor, "--patch and --json exclude each other; in JSON, each "
                                            "finding has its own patch");
    return request_run(arguments, answer);
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "explain failed and suspect imports, with the fix",
    .operands = "TRACE",
    .least_operands = 1,
    .description = "Explains imports that failed, and ones that work but probably not as meant:\n"
                   "cycles, relative imports, hidden modules, broken installations, shared\n"
                   "libraries, deadlocks, swallowed errors and wasted time.\n"
                   "It reads the program's files too, where they are still there.\n",
    .examples = "importtrace run -o trace/ -- python app.py; importtrace doctor trace/\n"
                "importtrace doctor trace/ --fail-on warning\n"
                "importtrace doctor trace/ --patch -o fix.diff; patch -p1 < fix.diff\n",
    .options = OPTIONS(&option_all, &option_fail_on, &option_patch, &option_top, &option_json,
                       &option_process, &option_output),
    .run = run_doctor,
};
