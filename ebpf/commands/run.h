#ifndef IMPORTTRACE_EBPF_RUN_H
#define IMPORTTRACE_EBPF_RUN_H

#include "ebpf/session/session.h"

/* Runs the command with the probes on it and on its descendants, and returns its exit status. */
int run_under_probes(struct session_settings settings, char **command);

#endif
