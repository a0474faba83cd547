/* Chooses the instructions to probe, without needing the symbols that stripping removes. */
#ifndef IMPORTTRACE_EBPF_UPROBES_H
#define IMPORTTRACE_EBPF_UPROBES_H

#include "ebpf/probes/probe.h"
#include "ebpf/python/elf_image.h"

/* The probes of a group are set and removed together. */
enum probe_group {
    GROUP_SEARCHES,
    GROUP_STEPS,
    GROUP_HITS,
    GROUP_COUNT
};

enum {
    GROUP_MOST_PROBES = 64
};

struct uprobes {
    uint64_t offsets[GROUP_MOST_PROBES]; /* in the file */
    uint8_t points[GROUP_MOST_PROBES];   /* with COOKIE_STEPPED */
    size_t count;
};

/* `function` is the import function. False if the searches cannot be
 * probed. The hits' group stays empty if the import function's returns cannot be found. */
bool uprobes_find(struct uprobes *groups, const struct elf_image *image, uint64_t function);

#endif
