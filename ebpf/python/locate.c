#include "ebpf/python/locate.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "ebpf/python/process.h"

/* Takes over `file`. */
static const struct binary *examine_once(struct binaries *binaries, int file)
{
    struct stat status = {0};
    fstat(file, &status);
    struct lookup_key key = {status.st_dev, status.st_ino,
                             status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec};
    struct binary *binary = lookup_get(&binaries->by_identity, key);
    if (!binary) {
        binary = memory_array(1, sizeof *binary);
        binary->file = -1;
        binary->next = binaries->first;
        binaries->first = binary;
        lookup_put(&binaries->by_identity, key, binary);
        elf_version(EV_CURRENT);
        interpreter_examine(&binary->interpreter, elf_begin(file, ELF_C_READ, NULL));
        if (binary->interpreter.machine && binary->interpreter.machine != OWN_MACHINE)
            binary->interpreter.verdict = VERDICT_OTHER_ARCHITECTURE;
    }
    if (binary->interpreter.verdict == VERDICT_SUPPORTED && binary->file < 0)
        binary->file = file;
    else
        close(file);
    return binary;
}

struct located locate_python(struct binaries *binaries, pid_t pid, struct arena *arena)
{
    const struct mapping *mapping = process_mappings(pid, arena);
    struct located best = {.pid = pid};
    if (!mapping)
        best.error = errno ? errno : ESRCH;
    for (; mapping && best.verdict != VERDICT_SUPPORTED; mapping = mapping->next) {
        int file = process_open_mapping(pid, mapping);
        if (file < 0)
            continue;
        const struct binary *binary = examine_once(binaries, file);
        const struct interpreter *python = &binary->interpreter;
        uint64_t into = python->import_offset - mapping->offset;
        if (python->verdict == VERDICT_SUPPORTED && into >= mapping->end - mapping->start)
            continue;
        if (!best.binary || python->verdict > best.verdict)
            best = (struct located){.pid = pid,
                                    .verdict = python->verdict,
                                    .binary = binary,
                                    .path = mapping->path,
                                    .bias = mapping->start + into - python->import_address,
                                    .code_start = mapping->start,
                                    .code_end = mapping->end};
    }
    /* No file could be opened. That also happens to a process that has just exited. */
    if (!best.binary && !best.error)
        best.error = process_mappings(pid, arena) ? EACCES : ESRCH;
    return best;
}

void locate_explain_build(const struct located *located, const char *part)
{
    fail("process %d runs a build of Python %s (%s) whose layout the probes do not know: it "
         "differs in its %s; use the in-process recorder (python -X importtrace)",
         located->pid, located->binary->interpreter.version, located->path, part);
}

void locate_explain(const struct located *located)
{
    pid_t pid = located->pid;
    const char *instead = "the in-process recorder (python -X importtrace)";
    if (located->error == ESRCH || located->error == ENOENT) {
        fail("process %d is not running a program: it has exited, or is a kernel thread; check the "
             "pid with ps",
             pid);
    } else if (located->error) {
        fail("not permitted to look into process %d; run this with sudo, or in a container add "
             "the capability SYS_PTRACE",
             pid);
    } else if (located->verdict == VERDICT_OTHER_ARCHITECTURE) {
        fail("process %d runs %s, which is not built for %s, as these probes are; use %s", pid,
             located->path, OWN_MACHINE->name, instead);
    } else if (located->verdict == VERDICT_UNKNOWN_VERSION) {
        const char *version = located->binary->interpreter.version;
        fail("process %d runs %s%s (%s), and the probes know only the releases "
             "of " SUPPORTED_VERSIONS "; use one of those%s",
             pid, *version ? "Python " : "a Python older than 3.10", version, located->path,
             *version ? ", or a newer importtrace" : "");
    } else if (located->verdict == VERDICT_UNKNOWN_BUILD) {
        locate_explain_build(located, located->binary->interpreter.mismatch ?: "symbols");
    } else {
        fail("process %d is not CPython: it runs %s; give the pid of a Python process, or use "
             "--follow for those that it starts",
             pid, located->path);
    }
}

void binaries_free(struct binaries *binaries)
{
    for (struct binary *binary = binaries->first, *next; binary; binary = next) {
        next = binary->next;
        if (binary->file >= 0)
            close(binary->file);
        free(binary);
    }
    lookup_free(&binaries->by_identity);
}
