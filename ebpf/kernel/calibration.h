/* Times probes on the tracer itself. What a trap costs varies tenfold between machines. */
#ifndef IMPORTTRACE_EBPF_CALIBRATION_H
#define IMPORTTRACE_EBPF_CALIBRATION_H

#include "ebpf/kernel/links.h"

struct trap_costs {
    uint32_t emulated_ns, stepped_ns;
};

/* Returns 0 or an errno. These first hits also tell the probes the tracer's PID namespace. */
int calibrate(struct uprobe_program program, struct trap_costs *costs);

#endif
