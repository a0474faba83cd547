/* What a file that holds CPython says about itself: its version, and where to put the probes. */
#ifndef IMPORTTRACE_EBPF_INTERPRETER_H
#define IMPORTTRACE_EBPF_INTERPRETER_H

#include "ebpf/python/machine.h"
#include "ebpf/python/uprobes.h"
#include "ebpf/python/versions.h"

enum support {
    VERDICT_NOT_PYTHON,
    VERDICT_NEEDS_LIBPYTHON,
    VERDICT_OTHER_ARCHITECTURE,
    VERDICT_UNKNOWN_VERSION,
    VERDICT_UNKNOWN_BUILD,
    VERDICT_SUPPORTED
};

/* Addresses are those that the file was linked for. */
struct interpreter {
    enum support verdict;
    const struct machine *machine; /* if it is Python, and for one that the probes know */
    const char *mismatch;          /* the struct that made the build unknown, if one did */
    char version[24];              /* empty if it is older than 3.10 */
    unsigned minor;
    struct layout layout;
    struct debugger_layout debugger;
    uint64_t runtime, none;
    uint64_t import_address, import_offset; /* one instruction, to tell where the file is loaded */
    char stdlib_modules[8192]; /* each name ends in NUL, and an empty one ends the list */
    struct uprobes groups[GROUP_COUNT];
};

/* Takes over `elf`, which may be NULL. */
void interpreter_examine(struct interpreter *interpreter, Elf *elf);

#endif
