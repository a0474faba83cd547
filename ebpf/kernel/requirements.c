#include "ebpf/kernel/requirements.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/output.h"

#define LEAST_KERNEL "5.15"
#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define INSTEAD "or use the in-process recorder (python -X importtrace)"

/* Distributions backport eBPF, so the release only explains a failure and never causes one. */
static bool explain_old_kernel(void)
{
    struct utsname system;
    if (uname(&system) != 0 || strverscmp(system.release, LEAST_KERNEL) >= 0)
        return false;
    fail("the probes need Linux " LEAST_KERNEL " or later, and this is %s; boot 6.1, the oldest "
         "that they were tested on, or a later one, " INSTEAD,
         system.release);
    return true;
}

static bool proc_matches_namespace(void)
{
    char pid[16] = "";
    return readlink("/proc/self", pid, sizeof pid - 1) > 0 && strtol(pid, NULL, 10) == getpid();
}

bool requirements_met(void)
{
    if (!proc_matches_namespace())
        return fail_false(
            "/proc is missing, or belongs to another PID namespace; mount one for this namespace");
    if (access(KERNEL_BTF, F_OK) == 0)
        return true;
    if (!explain_old_kernel())
        fail("the kernel has no BTF, which the probes need: " KERNEL_BTF " is missing; mount /sys "
             "in the container, boot a kernel built with CONFIG_DEBUG_INFO_BTF, " INSTEAD);
    return false;
}

static bool is_administrator(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2] = {0};
    return syscall(SYS_capget, &header, sets) == 0 && sets[0].effective >> CAP_SYS_ADMIN & 1;
}

void requirements_explain(int error, const char *verifier_reason)
{
    bool is_denied = error == EPERM || error == EACCES;
    if (explain_old_kernel())
        return;
    if (is_denied && !is_administrator())
        fail("not permitted to set eBPF probes; run this with sudo, or in a container add the "
             "capabilities SYS_ADMIN and SYS_PTRACE, " INSTEAD);
    else if (*verifier_reason)
        fail(
            "the kernel's verifier refused the probes: \"%s\"; use the in-process recorder (python "
            "-X importtrace). For a bug report, IMPORTTRACE_EBPF_DEBUG=1 shows its whole log",
            verifier_reason);
    else if (is_denied)
        fail("not permitted to set eBPF probes, even with SYS_ADMIN: a user namespace, a seccomp "
             "profile, a security module or kernel lockdown forbids it; lift that, " INSTEAD);
    else if (error == EMFILE)
        fail("too many open files for more probes; raise the hard limit (ulimit -Hn), " INSTEAD);
    else if (access("/sys/bus/event_source/devices/uprobe", F_OK) != 0)
        fail("the kernel has no uprobes; boot one built with CONFIG_UPROBE_EVENTS, " INSTEAD);
    else
        fail(
            "the kernel refused the probes: %s; set IMPORTTRACE_EBPF_DEBUG=1 for details, " INSTEAD,
            strerror(error));
}
