/* importtrace-ebpf: what `importtrace attach` and `importtrace run --ebpf` hand over to. */
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>

#include "cli/ebpf_program.h"
#include "cli/labels.h"
#include "ebpf/commands/commands.h"
#include "ebpf/python/process.h"

/* A century, which still fits when it is added to the clock. */
#define LONGEST_SECONDS 3e9

static struct session_settings settings_of(const struct arguments *arguments)
{
    return (struct session_settings){
        .destination = arguments_value(arguments, &option_attach_output),
        .follow = arguments_flag(arguments, &option_attach_follow),
        .loads_only = arguments_flag(arguments, &option_attach_loads_only),
        .syscalls = arguments_flag(arguments, &option_attach_syscalls)};
}

/* 0 after an error. Tools such as top show the ids of threads, so those are taken too. */
static pid_t parse_pid(const struct arguments *arguments)
{
    const char *text = arguments->operands[0];
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || end[strspn(end, " \t\r\n")] || number <= 0 || number > INT_MAX) {
        usage_error(arguments->command, "PID must be one process id, not '%s'", text);
        return 0;
    }
    long pid = process_status((pid_t)number, "Tgid:");
    if (pid <= 0)
        fail("there is no process %ld; check the pid with ps. A process in a container has another "
             "pid outside it",
             number);
    return pid > 0 ? (pid_t)pid : 0;
}

static int open_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaddset(&set, endings[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    /* A failed write must give an error, and not kill the tracer. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

static int attach(const struct arguments *arguments)
{
    struct attachment attachment = {.settings = settings_of(arguments),
                                    .quiet = arguments_flag(arguments, &option_attach_quiet)};
    struct session_settings *settings = &attachment.settings;
    bool injects = arguments_flag(arguments, &option_attach_inject);
    if (injects && (settings->follow || settings->loads_only || settings->syscalls))
        return usage_error(arguments->command, "--follow, --loads-only and --syscalls are for the "
                                               "probes, which --inject does not use");
    double seconds = LONGEST_SECONDS;
    if (!arguments_number(arguments, &option_attach_duration, 0, &seconds) ||
        !labels_export(arguments))
        return STATUS_BAD_INPUT;
    attachment.duration_ns =
        (uint64_t)((seconds < LONGEST_SECONDS ? seconds : LONGEST_SECONDS) * 1e9);
    attachment.pid = parse_pid(arguments);
    if (!attachment.pid)
        return STATUS_BAD_INPUT;
    char name[32];
    snprintf(name, sizeof name, "importtrace-%d%s", attachment.pid,
             settings->follow ? "/" : ".json");
    settings->has_default_name = !settings->destination;
    settings->destination = settings->destination ?: name;
    attachment.signals = open_signals();
    return injects ? attach_by_injection(attachment) : attach_probes(attachment);
}

static int run(const struct arguments *arguments)
{
    struct session_settings settings = settings_of(arguments);
    settings.follow = true;
    if (!settings.destination)
        settings.destination = ".";
    return run_under_probes(settings, arguments->operands);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    struct command command = command_attach;
    command.parsing = PARSE_ALL;
    command.run = attach;
    if (argc > 1 && strcmp(argv[1], "run") == 0) {
        command.name = "run";
        command.operands = "COMMAND...";
        command.parsing = PARSE_UNTIL_OPERAND;
        command.run = run;
    } else if (argc < 2 || strcmp(argv[1], "attach") != 0) {
        return fail("this is a part of importtrace; use 'importtrace attach' or 'importtrace run "
                    "--ebpf'");
    }
    return command_main(&command, argc - 1, argv + 1);
}
