/* The Pythons that `run`'s command starts through a shell, make or a launcher. No traced process
 * sees those begin, so `run` logs them as a recorder would. */
#ifndef IMPORTTRACE_CLI_RUN_COMMAND_PYTHONS_H
#define IMPORTTRACE_CLI_RUN_COMMAND_PYTHONS_H

#include <stdint.h>

#include "cli/run/destination.h"

/* Call it after the run, which may itself have made those Pythons. */
void command_pythons_add(const struct destination *destination, char **command, uint64_t start_ns);

#endif
