/* One program in one process, from when its probes are set until its trace is finished. */
#ifndef IMPORTTRACE_EBPF_TARGET_H
#define IMPORTTRACE_EBPF_TARGET_H

#include "ebpf/kernel/kernel.h"
#include "ebpf/session/header.h"

struct target {
    struct kernel *kernel;
    uint32_t id;
    struct located python;
    struct header header;
    struct shared_target shared; /* with the counters as they were last read */
    struct links links[GROUP_COUNT];
    struct {
        uint64_t waste_ns[GROUP_COUNT], loads;
    } reviewed; /* what the governor has accounted for */
    struct timeline timeline;
    struct writer writer;
};

struct target_settings {
    const char *destination;
    enum claim claim;
    bool forked, loads_only, attached;
};

/* NULL if the process has gone, or after printing the error. */
struct target *target_start(struct kernel *kernel, const struct located *python,
                            struct target_settings settings);

bool target_has_probes(const struct target *target, enum probe_group group);

void target_drop_probes(struct target *target, enum probe_group group);

/* Writes a note. `count` and `cost_ns` are left out if they are zero. */
void target_note(struct target *target, const char *kind, uint64_t count, uint64_t cost_ns,
                 const char *format, ...) __attribute__((format(printf, 5, 6)));

/* No record is made after this, but some may still be on their way. */
void target_silence(struct target *target);

/* Ends the trace and frees the target. False if the probes found that they do not know its build.
 */
bool target_finish(struct target *target, const char *reason);

#endif
