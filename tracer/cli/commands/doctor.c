#include <string.h>
#include <sys/stat.h>

#include "cli/cure/reruns.h"
#include "cli/file_system.h"
#include "cli/request.h"
#include "cli/run/launch_line.h"
#include "render/json/commands.h"
#include "render/text/commands.h"
#include "render/text/cure.h"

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

static const struct command_option option_until = {
    .name = "until", .value = "TEXT", .help = "for a server: it works once it prints TEXT"};
static const struct command_option option_timeout = {
    .name = "timeout",
    .value = "SECONDS",
    .help = "the longest that a run may take; 30 by default"};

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
static void write_patch(struct output *out, const struct doctor_answer *doctor)
{
    const struct cure *cure = doctor->reruns ? doctor->reruns->cure : NULL;
    const char *patch = cure ? cure->patch : doctor->findings->patch;
    fputs(patch ? patch : "", out->stream);
    struct output remarks = output_to(stderr);
    if (doctor->reruns)
        print_cure(&remarks, doctor->reruns);
    if (!cure)
        print_patch_account(&remarks, doctor->findings);
    output_close(&remarks, STATUS_OK);
}

/* `reruns` is NULL for a TRACE. */
static int examine(struct request *request, struct reruns *reruns)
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
    doctor.reruns = reruns ? &reruns->search : NULL;
    int status = status_of(&findings, arguments_value(request->arguments, &option_fail_on));
    if (reruns && !reruns_search(reruns, analysis, &findings))
        status = STATUS_BAD_INPUT;
    else if (patch)
        write_patch(&request->out, &doctor);
    else if (request->json)
        json_doctor(&(struct json){.stream = request->out.stream}, NULL, &doctor);
    else
        print_doctor(&request->out, &doctor, all && !request->rows ? doctor.count : request->rows);
    findings_free(&findings);
    return status;
}

static int answer(struct request *request)
{
    return examine(request, NULL);
}

static int examine_command(const struct arguments *arguments)
{
    double seconds = 30;
    if (!arguments_number(arguments, &option_timeout, 0.1, &seconds))
        return STATUS_BAD_INPUT;
    struct reruns reruns = {
        .session = {.command = (const char *const *)arguments->operands,
                    .until = arguments_value(arguments, &option_until),
                    .limit_ns = (int64_t)((seconds < 1e6 ? seconds : 1e6) * 1e9)}};
    if (reruns.session.until && !*reruns.session.until)
        return usage_error(arguments->command, "--until cannot be empty");
    struct request request = {arguments, .rows = arguments_count(arguments, &option_top),
                              .json = arguments_flag(arguments, &option_json)};
    const char *trace = reruns_begin(&reruns);
    int status = STATUS_BAD_INPUT;
    if (trace && input_open(&request.input, trace, NULL)) {
        status = examine(&request, &reruns);
        input_close(&request.input);
    }
    reruns_end(&reruns);
    return request.out.stream ? output_close(&request.out, status) : status;
}

/* "--" may also stand before a trace. A program on PATH wins over a folder of the same name. */
static bool is_command(const struct arguments *arguments)
{
    struct stat status;
    return arguments->is_command &&
           (arguments->operand_count > 1 ||
            stat(launch_line_read(arguments->operands).program, &status) != 0 ||
            (S_ISREG(status.st_mode) && status.st_mode & S_IXUSR));
}

extern const struct command command_doctor;

static int run_doctor(const struct arguments *arguments)
{
    if (arguments_flag(arguments, &option_patch) && arguments_flag(arguments, &option_json))
        return usage_error(&command_doctor, "--patch and --json exclude each other; in JSON, each "
                                            "finding has its own patch");
    if (is_command(arguments))
        return arguments_flag(arguments, &option_process)
                   ? usage_error(&command_doctor, "--process needs a TRACE")
                   : examine_command(arguments);
    if (arguments_flag(arguments, &option_until) || arguments_flag(arguments, &option_timeout))
        return usage_error(&command_doctor, "--until and --timeout need -- COMMAND");
    return request_run(arguments, answer);
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "explain failed and suspect imports, with the fix",
    .operands = "TRACE",
    .least_operands = 1,
    .may_take_command = true,
    .description =
        "Explains imports that failed, and ones that work but probably not as meant:\n"
        "cycles, relative imports, hidden modules, broken installations, shared\n"
        "libraries, deadlocks, swallowed errors and wasted time.\n"
        "It reads the program's files too, where they are still there.\n\n"
        "Given a TRACE, it runs nothing. Given a COMMAND that fails, it reruns it with\n"
        "one change at a time, and says which made it work. It edits none of your files.\n",
    .examples = "importtrace doctor -- python app.py\n"
                "importtrace run -o trace/ -- python app.py; importtrace doctor trace/\n"
                "importtrace doctor trace/ --fail-on warning\n"
                "importtrace doctor trace/ --patch -o fix.diff; patch -p1 < fix.diff\n",
    .options = OPTIONS(&option_all, &option_fail_on, &option_patch, &option_until, &option_timeout,
                       &option_top, &option_json, &option_process, &option_output),
    .run = run_doctor,
};
