#include <string.h>

#include "ebpf/python/machine.h"

static bool code_starts(const struct elf_image *image, uint64_t address, const char *code)
{
    const uint8_t *bytes = elf_image_bytes(image, address, strlen(code));
    return bytes && memcmp(bytes, code, strlen(code)) == 0;
}

/* Whether the kernel emulates this instruction under a probe, which is cheaper than stepping it. It
 * does so for push, call and jmp. */
static bool is_emulated(const struct elf_image *image, uint64_t address)
{
    uint64_t code = elf_image_word(image, address);
    uint8_t first = (uint8_t)code, push = first == 0x41 ? (uint8_t)(code >> 8) : first;
    return (push & 0xf8) == 0x50 || first == 0xe8 || first == 0xe9 || first == 0xeb;
}

static uint64_t find_entry(const struct elf_image *image, uint64_t function, bool arguments_matter)
{
    uint64_t entry =
        function + (code_starts(image, function, "\xf3\x0f\x1e\xfa") ? 4 : 0);      /* endbr64 */
    bool can_wait = !arguments_matter && code_starts(image, entry, "\x48\x83\xec"); /* sub rsp, N */
    return can_wait && is_emulated(image, entry + 4) ? entry + 4 : entry;
}

static size_t find_exits(const struct elf_image *image, uint64_t function, bool with_tail_calls,
                         uint64_t exits[UNWIND_MOST_EXITS])
{
    size_t count = 0;
    struct function_shape shape;
    if (!image->unwind.bytes || !unwind_table_find(image->unwind, function, &shape))
        return 0;
    for (size_t i = 0; i < shape.exit_count; i++)
        if (code_starts(image, shape.exits[i], "\xc3") ||
            code_starts(image, shape.exits[i], "\xf3\xc3") ||
            (with_tail_calls && code_starts(image, shape.exits[i], "\xe9")))
            exits[count++] = shape.exits[i];
    return count;
}

const struct machine machine_x86_64 = {
    .name = "x86-64", .entry = find_entry, .exits = find_exits, .is_emulated = is_emulated};
