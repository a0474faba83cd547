#ifndef IMPORTTRACE_EBPF_INJECT_H
#define IMPORTTRACE_EBPF_INJECT_H

#include "ebpf/commands/attach.h"

/* Has the process start and stop the in-process recorder. Returns the exit status. */
int attach_by_injection(struct attachment attachment);

#endif
