/* The programs that run in the kernel. They only ever read the target, and none is a uretprobe:
 * those rewrite return addresses, which kills programs that switch stacks. */
#include <stdbool.h>
#include <stddef.h>

#include <asm/ptrace.h>
#include <asm/unistd.h>
#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "ebpf/probes/kernel.bpf.h"
#include "ebpf/probes/probe.h"

#define INLINE static __always_inline
/* The verifier checks a global function once, not at each call, but takes its pointers to be
 * possibly NULL. Hence the tests of `self` in these. Linux 6.1 and 6.12 allow eight frames in a
 * chain of calls, and the longest here has seven. */
#define GLOBAL __noinline

/* The kernel lends its helpers for reading memory only to programs with a GPL-compatible licence.
 */
char licence[] SEC("license") = "Dual MIT/GPL";

const volatile __u64 wake_at_bytes = 0;

/* What it costs to enter the kernel for a probe, as the tracer measured it. */
__u32 emulated_trap_ns = 0, stepped_trap_ns = 0;
__u64 lost_children = 0;

/* The tracer's PID namespace. */
__u32 namespace_level = 0;
__u64 namespace_address = 0;

struct cursor {
    __u64 frame, previous, code;
    int function; /* an enum word; WORD_OTHER outside importlib */
    int in_importlib;
};

/* One of importlib's functions. The address of its name shows that the code has not been freed. */
struct known_code {
    __u64 code;
    __u32 name;
    int function;
};

enum {
    KNOWN_CODES = 64,
    FRAME_HEAD_WORDS = 16
};

/* What the probes keep for one thread. Storage for each CPU would not do, since a uprobe's program
 * can be preempted. */
struct thread {
    struct layout layout;
    __u64 none;
    __u64 identity, interpreter, state;
    __u64 arguments[5], link_register;
    struct cursor at;
    __u64 frame_head[FRAME_HEAD_WORDS];
    struct known_code known[KNOWN_CODES];
    __u64 str_type;
    __u64 asked;
    __u64 reifying_frame; /* its next import is that of a lazy one */
    struct dict_shape dict;
    __u64 dict_values;
    __u64 syscall_start_ns;
    __u32 target, id; /* the latter as the tracer knows the thread */
    struct record record;
    char text[RECORD_MOST_TEXT + sizeof(struct piece) + PIECE_MOST_BYTES];
};

_Static_assert(sizeof(struct thread) < 8000,
               "some kernels cannot allocate over two pages in a probe");

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
} records SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, 4096);
    __type(key, __u32);
    __type(value, struct shared_target);
} targets SEC(".maps");

/* The pids whose forks and execs are reported. The value is HAS_EXECED from an exec until the
 * tracer has removed the old program's probes, which would read the new one at stale addresses. */
#define HAS_EXECED 0xFFFFFFFFU
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, 8192);
    __type(key, __u32);
    __type(value, __u32);
} watched SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, 64);
    __type(key, struct spelling);
    __type(value, __u32);
} words SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_TASK_STORAGE);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, int);
    __type(value, struct thread);
} threads SEC(".maps");

INLINE struct upid *number_at_level(struct pid *pid, __u32 level)
{
    return (void *)pid + bpf_core_field_offset(pid->numbers) +
           level * bpf_core_type_size(struct upid);
}

// NOLINTBEGIN(bugprone-suspicious-include): the probes are one translation unit
#include "ebpf/probes/dict_shape.c"
#include "ebpf/probes/machine.bpf.c"
#include "ebpf/probes/objects.bpf.c"

#include "ebpf/probes/frames.bpf.c"
#include "ebpf/probes/sites.bpf.c"

#include "ebpf/probes/layout_check.bpf.c"
#include "ebpf/probes/points.bpf.c"
// NOLINTEND(bugprone-suspicious-include)

/* As the tracer knows it, or 0 if the tracer cannot see the task. */
INLINE __u32 id_of(struct task_struct *task)
{
    struct pid *pid = BPF_CORE_READ(task, thread_pid);
    if (BPF_CORE_READ(pid, level) < namespace_level)
        return 0;
    struct upid *number = number_at_level(pid, namespace_level);
    return (__u64)BPF_CORE_READ(number, ns) == namespace_address ? BPF_CORE_READ(number, nr) : 0;
}

INLINE void learn_namespace(struct task_struct *tracer)
{
    struct pid *pid = BPF_CORE_READ(tracer, thread_pid);
    namespace_level = BPF_CORE_READ(pid, level);
    struct upid *number = number_at_level(pid, namespace_level);
    namespace_address = (__u64)BPF_CORE_READ(number, ns);
}

INLINE void start_record(struct thread *self, const struct shared_target *target, __u64 time_ns)
{
    self->record = (struct record){
        .time_ns = time_ns, .lost = target->lost, .target = self->target, .thread = self->id};
}

/* Waking the tracer costs more than a probe, so it is left to its timer while there is room. */
INLINE void send_record(struct thread *self, struct shared_target *target)
{
    __u64 length = self->record.length;
    if (length > sizeof self->text)
        length = sizeof self->text;
    bool wake = bpf_ringbuf_query(&records, BPF_RB_AVAIL_DATA) > wake_at_bytes;
    if (bpf_ringbuf_output(&records, &self->record, sizeof self->record + length,
                           wake ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
        __sync_fetch_and_add(&target->lost, 1);
}

INLINE bool fill_record(struct thread *self, struct shared_target *target, int point, __u64 result)
{
    find_thread_state(self, target->runtime);
    self->record.frame = top_frame(self);
    if (point == POINT_IMPORT_RETURN || point == POINT_STEP_RETURN)
        return on_return(self, point, result);
    move_to(self, self->record.frame);
    if (!check_layout(self, target, point))
        return false;
    if (point == POINT_IMPORT) {
        __u64 caller = RETURN_ADDRESS(self);
        return on_import(self, caller > target->code_start && caller < target->code_end);
    }
    if (point == POINT_REIFY) {
        self->reifying_frame = self->at.frame;
        return false;
    }
    if (point == POINT_LOCK)
        return on_lock(self);
    return point == POINT_UNLOCK ? on_unlock(self) : on_step(self, point);
}

/* Estimates a probe's cost. The trap was timed in a tight loop, but in a real program it meets cold
 * caches and evicts the program's own data. Measured on start-ups, that adds 30%. */
INLINE __u32 cost_since(__u64 start_ns, __u32 trap_ns)
{
    return (bpf_ktime_get_ns() - start_ns + trap_ns) * 13 / 10;
}

INLINE bool has_execed(struct task_struct *task)
{
    __u32 pid = id_of(task->group_leader), *state = bpf_map_lookup_elem(&watched, &pid);
    return state && *state == HAS_EXECED;
}

SEC("uprobe")
int on_probe(user_registers *registers)
{
    __u64 start_ns = bpf_ktime_get_ns(), cookie = bpf_get_attach_cookie(registers);
    __u32 id = cookie >> COOKIE_TARGET_SHIFT;
    int point = cookie & COOKIE_POINT_MASK;
    struct task_struct *task = bpf_get_current_task_btf();
    if (point == POINT_CALIBRATION && !namespace_address)
        learn_namespace(task);
    struct shared_target *target = bpf_map_lookup_elem(&targets, &id);
    if (!target || target->mismatch || has_execed(task))
        return 0;
    struct thread *self =
        bpf_task_storage_get(&threads, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
    if (!self) {
        __sync_fetch_and_add(&target->lost, 1);
        return 0;
    }
    if (self->target != id) {
        self->target = id;
        self->id = id_of(task);
        self->layout = target->layout;
        self->none = target->none;
        self->str_type = 0;
    }
    self->identity = identity_of(task);
    start_record(self, target, start_ns);
    bool matters = fill_record(self, target, point, take_registers(self, registers));
    __u32 trap_ns = cookie & COOKIE_STEPPED ? stepped_trap_ns : emulated_trap_ns;
    if (matters) {
        self->record.cost_ns = cost_since(start_ns, trap_ns);
        send_record(self, target);
    }
    __u32 cost_ns = cost_since(start_ns, trap_ns);
    __sync_fetch_and_add(&target->hits, 1);
    __sync_fetch_and_add(&target->cost_ns, cost_ns);
    if (!matters && point >= POINT_READ)
        __sync_fetch_and_add(&target->idle_cost_ns, cost_ns);
    return 0;
}

/* Tracepoints cannot be confined to a process, so each of these first makes sure that it is ours.
 */

INLINE bool is_watched(__u32 pid)
{
    return pid && bpf_map_lookup_elem(&watched, &pid);
}

INLINE bool announce(int kind, __u32 pid, __u32 child, int flags)
{
    struct record record = {
        .time_ns = bpf_ktime_get_ns(), .kind = kind, .target = pid, .value = child, .flags = flags};
    record.thread = id_of(bpf_get_current_task_btf());
    return bpf_ringbuf_output(&records, &record, sizeof record, BPF_RB_FORCE_WAKEUP) == 0;
}

SEC("tp_btf/sched_process_fork")
int on_fork(__u64 *arguments)
{
    struct task_struct *parent = (void *)arguments[0], *child = (void *)arguments[1];
    __u32 parent_pid = id_of(parent->group_leader), child_pid = id_of(child);
    if (!is_watched(parent_pid) || id_of(child->group_leader) != child_pid)
        return 0;
    if (bpf_map_update_elem(&watched, &child_pid, &parent_pid, BPF_ANY) ||
        !announce(RECORD_FORK, parent_pid, child_pid, parent->mm == child->mm ? FLAG_VFORK : 0)) {
        bpf_map_delete_elem(&watched, &child_pid);
        __sync_fetch_and_add(&lost_children, 1);
    }
    return 0;
}

SEC("tp_btf/sched_process_exec")
int on_exec(__u64 *arguments)
{
    __u32 pid = id_of((void *)arguments[0]), state = HAS_EXECED;
    if (!is_watched(pid))
        return 0;
    bpf_map_update_elem(&watched, &pid, &state, BPF_EXIST);
    if (!announce(RECORD_EXEC, pid, 0, 0))
        __sync_fetch_and_add(&lost_children, 1);
    return 0;
}

/* Which argument is the path, counting from 1, or 0 if the call is not about one. */
INLINE int path_argument(long number)
{
#define SYSCALL(name, argument)                                                                    \
    if (number == __NR_##name)                                                                     \
        return argument;
#include "ebpf/probes/syscalls.inc"
#undef SYSCALL
    return 0;
}

/* Only a thread that has hit one of our uprobes is in the map. */
INLINE struct thread *thread_in_syscall(long number)
{
    if (!path_argument(number))
        return NULL;
    return bpf_task_storage_get(&threads, bpf_get_current_task_btf(), NULL, 0);
}

SEC("tp_btf/sys_enter")
int on_syscall(__u64 *arguments)
{
    struct thread *self = thread_in_syscall(arguments[1]);
    if (self)
        self->syscall_start_ns = bpf_ktime_get_ns();
    return 0;
}

SEC("tp_btf/sys_exit")
int on_syscall_return(__u64 *arguments)
{
    struct pt_regs *registers = (void *)arguments[0];
    long number = SYSCALL_NUMBER(registers);
    struct thread *self = thread_in_syscall(number);
    struct shared_target *target = self ? bpf_map_lookup_elem(&targets, &self->target) : NULL;
    if (!target || !self->syscall_start_ns)
        return 0;
    start_record(self, target, self->syscall_start_ns);
    self->record.kind = RECORD_SYSCALL;
    self->record.cost_ns = bpf_ktime_get_ns() - self->syscall_start_ns;
    self->record.number = number;
    self->record.value = arguments[1];
    self->syscall_start_ns = 0;
    __u64 first = SYSCALL_FIRST(registers), second = SYSCALL_SECOND(registers);
    put_c_string(self, FIELD_PATH, path_argument(number) == 1 ? first : second);
    send_record(self, target);
    return 0;
}
