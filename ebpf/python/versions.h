/* All that differs between versions of CPython. */
#ifndef IMPORTTRACE_EBPF_VERSIONS_H
#define IMPORTTRACE_EBPF_VERSIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ebpf/probes/layout.h"

#define SUPPORTED_VERSIONS "3.10 to 3.15"

enum {
    /* Enough of _PyRuntime to hold _Py_DebugOffsets. */
    DEBUG_OFFSETS_WORDS = 128
};

/* For asking a running interpreter to run a script. All zero before 3.14. */
struct debugger_layout {
    uint64_t interpreter_main_thread, thread_eval_breaker, thread_support, interpreter_enabled;
    uint64_t support_pending, support_path, path_size;
};

/* `runtime` is the start of _PyRuntime, where versions from 3.13 describe themselves. False if the
 * version is unknown, or its description is not the one expected. */
bool version_layout(unsigned minor, const uint64_t runtime[DEBUG_OFFSETS_WORDS],
                    struct layout *layout, struct debugger_layout *debugger);

/* For a machine whose pthread mutex is longer than that of x86-64. */
void version_widen_mutexes(struct layout *layout, unsigned extra_bytes);

#endif
