/* The few kernel structures that the probes read. libbpf relocates them by the kernel's BTF. */
#ifndef IMPORTTRACE_EBPF_KERNEL_BPF_H
#define IMPORTTRACE_EBPF_KERNEL_BPF_H

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct upid {
    int nr;
    void *ns;
};

struct pid {
    unsigned int level;
    struct upid numbers[1];
};

struct thread_struct {
    unsigned long fsbase;
};

#ifdef __TARGET_ARCH_arm64
struct pt_regs {
    __u64 regs[31], orig_x0;
    int syscallno;
};
#endif

struct task_struct {
    void *mm;
    struct task_struct *group_leader;
    struct pid *thread_pid;
    struct thread_struct thread;
};

#pragma clang attribute pop

#endif
