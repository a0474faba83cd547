#include "cli/ebpf_program.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/output.h"

static int explain(const char *path, int error)
{
#if !defined(__x86_64__) && !defined(__aarch64__)
    if (error == ENOENT)
        return fail("the eBPF probes support only x86-64 and aarch64; on this machine, use the "
                    "in-process recorder (python -X importtrace)");
#endif
    if (error != ENOENT)
        return fail("cannot run %s: %s", path, strerror(error));
    return fail(
        "this install was built without eBPF: %s is missing. Install clang, bpftool, "
        "libbpf 1.0 or later and libelf (on Debian: apt install clang bpftool libbpf-dev "
        "libelf-dev), then build importtrace again (pip install --force-reinstall --no-cache-dir)",
        path);
}

int ebpf_program_exec(const char *command, char *const *arguments)
{
    char own[PATH_MAX];
    if (!realpath("/proc/self/exe", own))
        return fail("cannot read /proc/self/exe: %s; the probes need /proc mounted",
                    strerror(errno));
    size_t count = 0;
    while (arguments[count])
        count++;
    char **words = arena_array(command_arena, count + 3, sizeof *words);
    words[0] = arena_printf(command_arena, "%s/importtrace-ebpf", dirname(own));
    words[1] = arena_printf(command_arena, "%s", command);
    memcpy((void *)(words + 2), (const void *)arguments, count * sizeof *words);
    execv(words[0], words);
    return explain(words[0], errno);
}
