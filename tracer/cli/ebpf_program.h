/* The eBPF recorder is a program of its own, so that the rest builds and runs without libbpf. */
#ifndef IMPORTTRACE_CLI_EBPF_PROGRAM_H
#define IMPORTTRACE_CLI_EBPF_PROGRAM_H

#include "cli/arguments.h"

/* importtrace-ebpf parses its arguments with these same definitions. */
extern const struct command command_attach;
extern const struct command_option option_attach_output, option_attach_duration,
    option_attach_follow, option_attach_loads_only, option_attach_syscalls, option_attach_inject,
    option_attach_quiet;

/* Becomes `importtrace-ebpf COMMAND ARGUMENTS...`, where `arguments` ends in NULL. If it cannot, it
 * prints what to install and returns STATUS_BAD_INPUT. */
int ebpf_program_exec(const char *command, char *const *arguments);

#endif
