#include "cli/ebpf_program.h"
#include "cli/labels.h"

const struct command_option option_attach_output = {
    .name = "output", .letter = 'o', .value = "PATH", .help = "the trace: a file, or a directory/"};
const struct command_option option_attach_duration = {
    .name = "duration", .letter = 'd', .value = "SECONDS", .help = "stop after this long"};
const struct command_option option_attach_follow = {
    .name = "follow", .letter = 'f', .help = "its present and future descendants too, and exec"};
const struct command_option option_attach_loads_only = {.name = "loads-only",
                                                        .help = "set no probe on cached imports"};
const struct command_option option_attach_syscalls = {
    .name = "syscalls", .help = "record the file calls under each import"};
const struct command_option option_attach_inject = {
    .name = "inject", .help = "start the in-process recorder instead (3.14+)"};
const struct command_option option_attach_quiet = {
    .name = "quiet", .letter = 'q', .help = "print neither the loads nor the summary"};

static int run_attach(const struct arguments *arguments)
{
    return ebpf_program_exec("attach", arguments->operands);
}

const struct command command_attach = {
    .name = "attach",
    .summary = "trace a process that is already running",
    .operands = "PID",
    .least_operands = 1,
    .description =
        "Records a running CPython process with eBPF probes. The process needs nothing\n"
        "installed, and is neither stopped nor restarted. Loads print as they happen.\n"
        "Ctrl-C, --duration or the end of the process finishes the trace. It needs root.\n",
    .examples = "sudo importtrace attach 4242\n"
                "sudo importtrace attach 4242 --follow --duration 60 -o workers/\n"
                "sudo importtrace attach 4242 --loads-only --syscalls\n",
    .options = OPTIONS(&option_attach_output, &option_attach_duration, &option_attach_follow,
                       &option_attach_loads_only, &option_attach_syscalls, &option_attach_inject,
                       &option_label, &option_attach_quiet),
    .parsing = PARSE_ONLY_HELP,
    .run = run_attach,
};
