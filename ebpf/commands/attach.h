#ifndef IMPORTTRACE_EBPF_ATTACH_H
#define IMPORTTRACE_EBPF_ATTACH_H

#include "ebpf/session/session.h"

struct attachment {
    pid_t pid;
    struct session_settings settings;
    uint64_t duration_ns;
    bool quiet;
};

/* Returns the exit status. */
int attach_probes(struct attachment attachment);

#endif
