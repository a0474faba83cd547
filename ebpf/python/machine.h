/* All that the tracer knows of an instruction set. Each is compiled everywhere, to be tested. */
#ifndef IMPORTTRACE_EBPF_MACHINE_H
#define IMPORTTRACE_EBPF_MACHINE_H

#include "ebpf/python/elf_image.h"

struct machine {
    const char *name;
    /* How much longer a pthread mutex is than on x86-64. */
    unsigned mutex_extra_bytes;
    /* Where to probe a function's start. Unless its arguments matter, a cheaper place may do. */
    uint64_t (*entry)(const struct elf_image *image, uint64_t function, bool arguments_matter);
    /* Fills `exits` with the function's returns, and its tail calls if asked. Gives their count. */
    size_t (*exits)(const struct elf_image *image, uint64_t function, bool with_tail_calls,
                    uint64_t exits[UNWIND_MOST_EXITS]);
    /* The kernel emulates some instructions. It single-steps the rest, at ten times the cost. */
    bool (*is_emulated)(const struct elf_image *image, uint64_t address);
};

extern const struct machine machine_x86_64, machine_aarch64;

/* NULL if the probes do not know it. */
const struct machine *machine_of(const struct elf_image *image);

#ifdef __aarch64__
#define OWN_MACHINE (&machine_aarch64)
#else
#define OWN_MACHINE (&machine_x86_64)
#endif

#endif
