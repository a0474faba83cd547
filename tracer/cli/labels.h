/* --label, of the commands that record. */
#ifndef IMPORTTRACE_CLI_LABELS_H
#define IMPORTTRACE_CLI_LABELS_H

#include "cli/arguments.h"

extern const struct command_option option_label;

/* Adds them to IMPORTTRACE_LABELS, where both recorders look. False after a usage error. */
bool labels_export(const struct arguments *arguments);

#endif
