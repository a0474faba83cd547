/* Part of probe.bpf.c: all that the probes know of an instruction set. */

#ifdef __TARGET_ARCH_arm64

typedef struct user_pt_regs user_registers;

/* The thread pointer is in a register that the kernel saves only when it switches tasks. So a
 * thread is known by PyThreadState's native_thread_id, the word after thread_id. */
#define IDENTITY_PAST_THREAD_ID 8

INLINE __u64 identity_of(struct task_struct *task)
{
    struct pid *pid = BPF_CORE_READ(task, thread_pid);
    struct upid *number = number_at_level(pid, BPF_CORE_READ(pid, level));
    return BPF_CORE_READ(number, nr);
}

/* Gives the function's result, if it is returning. */
INLINE __u64 take_registers(struct thread *self, const user_registers *registers)
{
    self->arguments[0] = registers->regs[0];
    self->arguments[1] = registers->regs[1];
    self->arguments[2] = registers->regs[2];
    self->arguments[3] = registers->regs[3];
    self->arguments[4] = registers->regs[4];
    self->record.stack_pointer = registers->sp;
    self->link_register = registers->regs[30];
    return self->arguments[0];
}

#define RETURN_ADDRESS(self) ((self)->link_register)
#define SYSCALL_NUMBER(registers) ((registers)->syscallno)
#define SYSCALL_FIRST(registers) ((registers)->orig_x0)
#define SYSCALL_SECOND(registers) ((registers)->regs[1])

#else

typedef struct pt_regs user_registers;

/* pthread_self() is the thread pointer. */
#define IDENTITY_PAST_THREAD_ID 0

INLINE __u64 identity_of(struct task_struct *task)
{
    return task->thread.fsbase;
}

INLINE __u64 take_registers(struct thread *self, const user_registers *registers)
{
    self->arguments[0] = registers->rdi;
    self->arguments[1] = registers->rsi;
    self->arguments[2] = registers->rdx;
    self->arguments[3] = registers->rcx;
    self->arguments[4] = registers->r8;
    self->record.stack_pointer = registers->rsp;
    return registers->rax;
}

#define RETURN_ADDRESS(self) read_word((self)->record.stack_pointer)
#define SYSCALL_NUMBER(registers) ((registers)->orig_rax)
#define SYSCALL_FIRST(registers) ((registers)->rdi)
#define SYSCALL_SECOND(registers) ((registers)->rsi)

#endif
