#include "ebpf/inject/remote_exec.h"

#include <errno.h>
#include <string.h>

#include "base/output.h"
#include "ebpf/python/process.h"
#include "ebpf/python/remote.h"

enum {
    PLEASE_STOP = 1 << 5 /* in a thread's eval_breaker */
};

static uint64_t pending_address(const struct remote_exec *exec)
{
    return exec->thread + exec->layout->thread_support + exec->layout->support_pending;
}

static bool is_pending(const struct remote_exec *exec)
{
    return (int32_t)process_word(exec->pid, pending_address(exec)) != 0;
}

bool remote_exec_open(struct remote_exec *exec, const struct located *python)
{
    const struct interpreter *known = &python->binary->interpreter;
    const struct debugger_layout *layout = &known->debugger;
    pid_t pid = python->pid;
    if (!layout->path_size)
        return fail_false(
            "--inject needs Python 3.14 or later, and process %d runs %s; leave it out to use the "
            "probes",
            pid, known->version);
    struct remote remote = remote_of(python, NULL);
    uint64_t interpreter = remote_main_interpreter(&remote);
    *exec = (struct remote_exec){pid, layout,
                                 process_word(pid, interpreter + layout->interpreter_main_thread)};
    if (!exec->thread)
        fail("process %d is not running its main thread's Python code, or may not be read; try "
             "again once it has started, with sudo",
             pid);
    else if ((int32_t)process_word(pid, interpreter + layout->interpreter_enabled) != 1)
        fail("process %d has remote debugging switched off; leave out --inject to use the probes",
             pid);
    else if (is_pending(exec))
        fail("process %d has yet to run a script that it was sent earlier; try again later", pid);
    else
        return true;
    return false;
}

bool remote_exec_request(const struct remote_exec *exec, const char *path)
{
    const struct debugger_layout *layout = exec->layout;
    if (strlen(path) >= layout->path_size) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (!process_write(exec->pid, exec->thread + layout->thread_support + layout->support_path,
                       path, strlen(path) + 1) ||
        !process_write(exec->pid, pending_address(exec), &(int32_t){1}, sizeof(int32_t)))
        return false;
    uint64_t breaker = exec->thread + layout->thread_eval_breaker;
    uint8_t bits = (uint8_t)process_word(exec->pid, breaker) | PLEASE_STOP;
    return process_write(exec->pid, breaker, &bits, sizeof bits);
}

bool remote_exec_withdraw(const struct remote_exec *exec)
{
    return is_pending(exec) &&
           process_write(exec->pid, pending_address(exec), &(int32_t){0}, sizeof(int32_t));
}
