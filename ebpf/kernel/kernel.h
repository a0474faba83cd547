/* The probes' programs and maps, loaded into the kernel. */
#ifndef IMPORTTRACE_EBPF_KERNEL_H
#define IMPORTTRACE_EBPF_KERNEL_H

#include "ebpf/kernel/links.h"

struct kernel_settings {
    bool forks, syscalls;
    void (*receive)(void *context, const struct record *record);
    void *context;
};

struct kernel {
    struct kernel_settings settings;
    struct probe *skeleton;
    struct ring_buffer *ring;
    struct uprobe_program program;
    int waker; /* readable when records should be received soon; others wait for kernel_receive */
    const __u64 *lost_children; /* how many reports of forks and execs were lost */
    uint64_t receive_until_ns;
    uint32_t last_target; /* ids are never used again, since records may be on their way */
};

/* Prints the cause and the remedy of a failure. Close it either way. */
bool kernel_open(struct kernel *kernel, struct kernel_settings settings);
void kernel_close(struct kernel *kernel);

/* Passes on the records that were made before this call. */
void kernel_receive(struct kernel *kernel);

/* Starts or stops the reports of a process's forks and execs. */
void kernel_watch(struct kernel *kernel, pid_t pid, bool wanted);

/* A target's probes record only between these two. The first returns 0 or an errno. */
int kernel_add_target(struct kernel *kernel, uint32_t id, const struct shared_target *target);
void kernel_remove_target(struct kernel *kernel, uint32_t id);

/* Updates the counters in `target`. */
void kernel_read_target(struct kernel *kernel, uint32_t id, struct shared_target *target);

#endif
