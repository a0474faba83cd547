/* Sets uprobes in one process and removes them. The kernel also removes them if the tracer dies. */
#ifndef IMPORTTRACE_EBPF_LINKS_H
#define IMPORTTRACE_EBPF_LINKS_H

#include <sys/types.h>

#include "ebpf/python/uprobes.h"

/* BPF_TRACE_UPROBE_MULTI, which older headers lack. */
enum {
    ATTACH_MANY_UPROBES = 48
};

/* Starts as {0}. */
struct links {
    int files[GROUP_MOST_PROBES];
    size_t count;
};

struct uprobe_program {
    int file;
    bool batched; /* it was loaded for ATTACH_MANY_UPROBES */
};

struct link_request {
    pid_t pid;
    int binary; /* the open file */
    uint32_t target;
    const struct uprobes *uprobes;
};

/* Whether one link can hold many uprobes, which makes removing them twenty times as fast. */
bool links_can_batch(void);

/* Returns 0, or an errno with nothing set. */
int links_set(struct links *links, struct uprobe_program program, struct link_request request);

/* Returns at once. The kernel takes up to a tenth of a second for each link. */
void links_remove(struct links *links);

/* Waits for the removals that are under way. Exiting would remove the links too, but slowly, one at
 * a time. */
void links_await_removal(void);

#endif
