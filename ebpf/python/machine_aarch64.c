#include <string.h>

#include "ebpf/python/machine.h"

#define INSTRUCTION_BYTES 4
#define RET 0xd65f03c0
#define BTI_C 0xd503245f

static uint32_t instruction_at(const struct elf_image *image, uint64_t address)
{
    uint32_t instruction = 0;
    const uint8_t *bytes = elf_image_bytes(image, address, sizeof instruction);
    if (bytes)
        memcpy(&instruction, bytes, sizeof instruction);
    return instruction;
}

/* Whether the kernel emulates this instruction under a probe, which is cheaper than stepping it. It
 * does so for those that depend on their own address. */
static bool is_emulated(const struct elf_image *image, uint64_t address)
{
    uint32_t code = instruction_at(image, address);
    return (code & 0x7c000000) == 0x14000000 || /* b, bl */
           (code & 0x7c000000) == 0x34000000 || /* cbz, cbnz, tbz, tbnz */
           (code & 0xff000010) == 0x54000000 || /* b.cond */
           (code & 0xff9ffc1f) == 0xd61f0000 || /* br, blr, ret */
           (code & 0x1f000000) == 0x10000000 || /* adr, adrp */
           (code & 0x3b000000) == 0x18000000;   /* ldr of a literal */
}

/* The probe may go after a leading `bti c`, but never after `paciasp`, which signs the return
 * address and so makes it unreadable. */
static uint64_t find_entry(const struct elf_image *image, uint64_t function, bool arguments_matter)
{
    (void)arguments_matter;
    return function + (instruction_at(image, function) == BTI_C ? INSTRUCTION_BYTES : 0);
}

static bool jumps_out(uint32_t code, uint64_t address, uint64_t start, uint64_t end)
{
    uint64_t target = address + (uint64_t)((int32_t)(code << 6) >> 4);
    return (code & 0xfc000000) == 0x14000000 && (target < start || target >= end);
}

/* Instructions are all of one length, so the unwind table is needed only for the function's end. */
static size_t find_exits(const struct elf_image *image, uint64_t function, bool with_tail_calls,
                         uint64_t exits[UNWIND_MOST_EXITS])
{
    size_t count = 0;
    uint64_t end = image->unwind.bytes ? unwind_table_end(image->unwind, function) : 0;
    if (end <= function || !elf_image_bytes(image, function, end - function))
        return 0;
    for (uint64_t at = function; at < end && count < UNWIND_MOST_EXITS; at += INSTRUCTION_BYTES) {
        uint32_t code = instruction_at(image, at);
        if (code == RET || (with_tail_calls && jumps_out(code, at, function, end)))
            exits[count++] = at;
    }
    return count;
}

const struct machine machine_aarch64 = {.name = "aarch64",
                                        .mutex_extra_bytes = 8,
                                        .entry = find_entry,
                                        .exits = find_exits,
                                        .is_emulated = is_emulated};
