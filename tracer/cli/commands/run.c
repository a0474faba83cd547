#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/output.h"
#include "cli/ebpf_program.h"
#include "cli/labels.h"
#include "cli/run/child.h"
#include "cli/run/command_digest.h"
#include "cli/run/command_pythons.h"
#include "cli/run/earlier.h"
#include "cli/run/launch_line.h"
#include "cli/run/run_event.h"
#include "cli/run/summary.h"
#include "trace/schema.h"

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127
};

static const struct command_option option_path = {
    .name = "output", .letter = 'o', .value = "PATH", .help = "a file, or a directory ending in /"};
static const struct command_option option_repeat = {
    .name = "repeat",
    .value = "N",
    .help = "run N times, into PATH/run-1/, PATH/run-2/...",
    .counts = true};
static const struct command_option option_uses = {
    .name = "uses", .help = "record which imported names are used, for `savings`"};
static const struct command_option option_lines = {
    .name = "lines", .help = "time the statements and callees in modules' bodies"};
static const struct command_option option_detail = {
    .name = "detail",
    .value = "LEVEL",
    .help = "full, or modules: cheaper, with no finder or loader steps"};
static const struct command_option option_other_pythons = {
    .name = "other-pythons", .help = "lend recorders even through this Python's scripts"};
static const struct command_option option_ebpf = {.name = "ebpf",
                                                  .help = "record from outside, with eBPF probes"};

struct session {
    const struct arguments *arguments;
    const char *path;
    const char *detail; /* or NULL */
    const char *digest; /* of the command */
    long repeat;        /* 0 for a plain run */
    bool ebpf;
    bool borrows; /* the command itself is lent the recorders */
    struct launch_line line;
    struct site_shim site_shim;
    struct destination destination; /* of the latest run */
    struct losses lost;             /* its processes that could not write there */
    bool folder_is_gone;            /* since that run began */
};

static int become_command(const void *context)
{
    const struct session *session = context;
    char **command = session->arguments->operands;
    setenv("IMPORTTRACE", session->destination.absolute, 1);
    if (arguments_flag(session->arguments, &option_uses))
        setenv("IMPORTTRACE_USES", "1", 1);
    if (arguments_flag(session->arguments, &option_lines))
        setenv("IMPORTTRACE_LINES", "1", 1);
    if (session->detail)
        setenv("IMPORTTRACE_DETAIL", session->detail, 1);
    site_shim_offer(&session->site_shim);
    if (session->borrows)
        site_shim_export(&session->site_shim);
    execvp(command[0], command);
    int cause = errno;
    bool script = cause == EACCES && strstr(command[0], ".py");
    if (cause == ENOENT && access(command[0], F_OK) == 0 && !strchr(command[0], '/'))
        fail("cannot run %s: it is not on PATH; try 'python %s' or './%s'", command[0], command[0],
             command[0]);
    else
        fail("cannot run %s: %s%s", command[0], strerror(cause),
             script ? "; put 'python' before it" : "");
    return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

static int become_probes(const void *context)
{
    const struct session *session = context;
    const struct arguments *arguments = session->arguments;
    const char **words = NULL;
    size_t count = 0;
    ARENA_APPEND(command_arena, words, count, "-o");
    ARENA_APPEND(command_arena, words, count, session->destination.absolute);
    if (arguments_flag(arguments, &option_attach_loads_only))
        ARENA_APPEND(command_arena, words, count, "--loads-only");
    if (arguments_flag(arguments, &option_attach_syscalls))
        ARENA_APPEND(command_arena, words, count, "--syscalls");
    ARENA_APPEND(command_arena, words, count, "--");
    for (size_t i = 0; i <= arguments->operand_count; i++)
        ARENA_APPEND(command_arena, words, count, arguments->operands[i]);
    return ebpf_program_exec("run", (char *const *)words);
}

static struct ending run_once(struct session *session, const char *path, bool last)
{
    if (!destination_prepare(&session->destination, path))
        return (struct ending){.status = STATUS_BAD_INPUT};
    int listener = unrecorded_listen(session->destination.absolute);
    uint64_t start_ns = writer_now_ns();
    struct ending ending =
        child_run(session->ebpf ? become_probes : become_command, session, last, NULL);
    session->lost = losses_collect(listener);
    session->folder_is_gone =
        session->destination.directory && access(session->destination.absolute, F_OK) != 0;
    destination_scan(&session->destination, false);
    if (!session->ebpf)
        command_pythons_add(&session->destination, session->arguments->operands, start_ns);
    run_events_add(&session->destination, session->digest, ending, session->lost, session->ebpf);
    return ending;
}

/* Counts the runs that left a trace. It stops at the first that fails: its time means nothing. */
static struct ending run_repeatedly(struct session *session, long *traced)
{
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    for (long run = 1;; run++) {
        if (input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        const char *path = arena_printf(command_arena, "%srun-%ld/", session->path, run);
        struct ending ending = run_once(session, path, run == session->repeat);
        if (!session->destination.file_count) {
            /* After a later run, leave the empty folder, so that the earlier runs are not taken for
             * a complete set. */
            if (run == 1 || ending.interrupted)
                rmdir(path);
            return ending;
        }
        if (!run_print_progress(&session->destination, run, session->repeat))
            return ending;
        *traced = run;
        if (run == session->repeat)
            return ending;
        if (ending.status || ending.interrupted) {
            fail("stopped after run %ld of %ld, which %s", run, session->repeat,
                 ending.interrupted
                     ? "was interrupted"
                     : arena_printf(command_arena, "ended with status %d", ending.status));
            return ending;
        }
    }
}

static void explain_no_trace(struct session *session, struct ending ending)
{
    const struct launch_line *line = &session->line;
    bool probes_said_why = ending.status == STATUS_BAD_INPUT ||
                           ending.status == STATUS_CANNOT_RUN || ending.status == STATUS_NOT_FOUND;
    if (!ending.started || (session->ebpf && probes_said_why))
        return;
    const char *reason = launch_line_why_untraced(line);
    const struct unrecorded *loss = session->lost.items;
    if (loss)
        reason = arena_printf(command_arena,
                              "A Python started, but could not keep its trace in %s: %s. %s",
                              session->destination.shown, loss->problem, loss_advice(loss));
    else if (session->folder_is_gone)
        reason = arena_printf(command_arena,
                              "%s was deleted or moved while the command ran. Give -o a folder "
                              "that the program leaves alone.",
                              session->path);
    else if (session->ebpf)
        reason = "The command started no Python that the probes support.";
    else if (session->site_shim.notes.count && !line->blocking_flag && !line->option)
        reason = NULL;
    run_print_no_trace(reason, &session->site_shim);
}

static struct ending record_and_summarise(struct session *session)
{
    long traced = 0;
    struct ending ending =
        session->repeat ? run_repeatedly(session, &traced) : run_once(session, session->path, true);
    /* A closed stderr must not replace the command's status with ours. */
    signal(SIGPIPE, SIG_IGN);
    if (!session->repeat && session->destination.directory && session->destination.file_count)
        earlier_run_set_aside(&session->destination, session->digest);
    if (!session->destination.file_count && !traced)
        earlier_traces_set_aside(session->repeat ? session->path : session->destination.shown,
                                 session->destination.directory);
    site_shim_collect(&session->site_shim);
    if (!session->destination.file_count)
        explain_no_trace(session, ending);
    else if (!session->repeat)
        run_print_summary(&session->destination, &session->site_shim);
    if (traced && (session->destination.file_count || ending.interrupted))
        run_print_median(session->path, &session->site_shim);
    return ending;
}

static bool read_options(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    session->path = arguments_value(arguments, &option_path);
    session->repeat = (long)arguments_count(arguments, &option_repeat);
    session->ebpf = arguments_flag(arguments, &option_ebpf);
    session->detail = arguments_value(arguments, &option_detail);
    bool modules_only = session->detail && strcmp(session->detail, DETAIL_MODULES) == 0;
    if (session->path && (!*session->path || strcmp(session->path, "-") == 0))
        usage_error(arguments->command, "-o takes a file or a directory, not '%s'", session->path);
    else if (!session->ebpf && (arguments_flag(arguments, &option_attach_loads_only) ||
                                arguments_flag(arguments, &option_attach_syscalls)))
        usage_error(arguments->command, "--loads-only and --syscalls need --ebpf");
    else if (session->ebpf && arguments_flag(arguments, &option_uses))
        usage_error(arguments->command, "--uses records inside the process, so not with --ebpf");
    else if (session->ebpf && arguments_flag(arguments, &option_lines))
        usage_error(arguments->command, "--lines records inside the process, so not with --ebpf");
    else if (session->detail && !modules_only && strcmp(session->detail, DETAIL_FULL) != 0)
        usage_error(arguments->command, "--detail takes full or modules, not '%s'",
                    session->detail);
    else if (modules_only && session->ebpf)
        usage_error(arguments->command,
                    "--detail is not for --ebpf; --loads-only makes that cheaper");
    else if (modules_only && arguments_flag(arguments, &option_lines))
        usage_error(arguments->command,
                    "--lines splits a loader's step, so it needs --detail full");
    else
        return labels_export(arguments);
    return false;
}

static bool prepare(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    if (!session->path)
        session->path = temporary_trace_directory();
    if (!session->path)
        return false;
    if (session->repeat && *basename(session->path))
        session->path = arena_printf(command_arena, "%s/", session->path);
    if (!destination_prepare(&session->destination, session->path) ||
        (session->destination.directory && !earlier_repeats_set_aside(session->destination.shown)))
        return false;
    session->digest = command_digest(arguments->operands);
    session->line = launch_line_read(arguments->operands);
    /* Where it can, the command keeps the PYTHONPATH that it would have had. */
    session->borrows = !session->line.direct || !site_shim_is_needless(session->line.direct) ||
                       arguments_flag(arguments, &option_other_pythons);
    /* A command that has its own recorder can go on without the loan. */
    return session->ebpf || site_shim_open(&session->site_shim) || !session->borrows;
}

static int run_run(const struct arguments *arguments)
{
    struct session session = {.arguments = arguments};
    if (!read_options(&session))
        return STATUS_BAD_INPUT;
    struct ending ending = {.status = STATUS_BAD_INPUT};
    if (prepare(&session))
        ending = record_and_summarise(&session);
    /* rmdir removes the folder only if no trace was written to it. */
    if (session.path && !arguments_flag(arguments, &option_path))
        rmdir(session.path);
    site_shim_close(&session.site_shim);
    lookup_free(&session.destination.earlier);
    return child_imitate(ending);
}

const struct command command_run = {
    .name = "run",
    .summary = "trace a command and its descendants",
    .operands = "[--] COMMAND...",
    .least_operands = 1,
    .description =
        "Runs COMMAND, traces every Python that it starts, and prints a summary on\n"
        "standard error. Input, output, signals and exit status stay the command's own.\n"
        "Without -o, the trace goes to a new directory in TMPDIR.\n\n"
        "The recorder's settings are variables:\n"
        "  IMPORTTRACE_HITS=all    list every cached import, rather than count repeats\n"
        "  IMPORTTRACE_AUDIT=0     do not watch for side effects\n"
        "  IMPORTTRACE_MAX_MB=N    stop a process's trace at this size\n\n"
        "A Python that lacks importtrace borrows this install's recorder for its version.\n",
    .examples = "importtrace run -- python -c 'import pandas'\n"
                "importtrace run -o trace/ -- pytest --collect-only\n"
                "importtrace run -o trace/ --repeat 7 -- python manage.py check\n"
                "sudo importtrace run --ebpf -o trace/ -- python -I app.py\n",
    .options = OPTIONS(&option_path, &option_repeat, &option_uses, &option_lines, &option_detail,
                       &option_label, &option_other_pythons, &option_ebpf,
                       &option_attach_loads_only, &option_attach_syscalls),
    .parsing = PARSE_UNTIL_OPERAND,
    .run = run_run,
};
