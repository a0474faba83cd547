/* Each command returns its exit status. */
#ifndef IMPORTTRACE_EBPF_COMMANDS_H
#define IMPORTTRACE_EBPF_COMMANDS_H

#include "ebpf/session/session.h"

struct attachment {
    pid_t pid;
    struct session_settings settings;
    uint64_t duration_ns;
    bool quiet;
    int signals; /* a signalfd, which becomes readable when the user asks for an end */
};

int attach_probes(struct attachment attachment);

/* Has the process start and stop the in-process recorder. */
int attach_by_injection(struct attachment attachment);

/* Runs the command with the probes on it and on its descendants. */
int run_under_probes(struct session_settings settings, char **command);

#endif
