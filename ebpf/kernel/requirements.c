#include "ebpf/kernel/requirements.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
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
    fail("the probes need Linux " LEAST_KERNEL " or later, and this is %s; upgrade it, " INSTEAD,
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
    if (!proc_matches_namespace()) {
        fail("/proc is missing, or belongs to another PID namespace; mount one for this namespace");
        return false;
    }
    if (access(KERNEL_BTF, F_OK) == 0)
        return true;
    if (!explain_old_kernel())
        fail("the kernel has no BTF, which the probes need: " KERNEL_BTF " is missing; mount /sys "
             "in the container, boot a kernel built with CONFIG_DEBUG_INFO_BTF, " INSTEAD);
    return false;
}

void requirements_explain(int error)
{
    if (explain_old_kernel())
        return;
    if (error == EPERM || (error == EACCES && geteuid() != 0))
        fail("not permitted to set eBPF probes; run this with sudo, or in a container add the "
             "capabilities SYS_ADMIN and SYS_PTRACE, " INSTEAD);
    else
        fail("the kernel refused the probes: %s; it needs CONFIG_BPF_EVENTS and "
             "CONFIG_UPROBE_EVENTS. Set IMPORTTRACE_EBPF_DEBUG=1 for details, " INSTEAD,
             strerror(error));
}
