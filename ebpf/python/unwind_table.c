#include "ebpf/python/unwind_table.h"

#include <string.h>

enum {
    STACK_POINTER = 7, /* its DWARF number */
    NO_REGISTER = 255,
    POINTER_IS_RELATIVE_32 = 0x1b, /* DW_EH_PE_pcrel | DW_EH_PE_sdata4 */
    MOST_REMEMBERED = 16
};

/* The DW_CFA_ instructions that move through the code or change the frame address. */
enum {
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_REMEMBER = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEFINE = 0x0c,
    CFA_DEFINE_REGISTER = 0x0d,
    CFA_DEFINE_OFFSET = 0x0e,
    CFA_DEFINE_EXPRESSION = 0x0f,
    CFA_ADVANCE = 0x40,
    CFA_SAVE = 0x80,
    CFA_RESTORE = 0xc0
};

/* The operands of the others, which are skipped: n is a number, b a block. */
static const char *const other_operands[CFA_ADVANCE] = {
    [0x00] = "",   [0x05] = "nn", [0x06] = "n",  [0x07] = "n",  [0x08] = "n",  [0x09] = "nn",
    [0x10] = "nb", [0x11] = "nn", [0x14] = "nn", [0x15] = "nn", [0x16] = "nb", [0x2e] = "n",
};

/* Reading past the end gives zeros and sets `failed`. */
struct reader {
    const uint8_t *at, *end;
    bool failed;
};

static struct reader take_bytes(struct reader *reader, uint64_t length)
{
    reader->failed |= length > (uint64_t)(reader->end - reader->at);
    const uint8_t *start = reader->at;
    reader->at = reader->failed ? reader->end : start + length;
    return (struct reader){start, reader->at, reader->failed};
}

static uint32_t read_fixed(struct reader *reader, size_t size)
{
    uint32_t value = 0;
    struct reader bytes = take_bytes(reader, size);
    if (!bytes.failed)
        memcpy(&value, bytes.at, size);
    return value;
}

static uint64_t read_number(struct reader *reader)
{
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
        byte = read_fixed(reader, 1);
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

struct frame_address {
    uint64_t base, offset;
};

struct walk {
    uint64_t start, location;
    struct frame_address now, remembered[MOST_REMEMBERED];
    size_t depth;
    struct function_shape *shape;
};

/* Called when the row for the present location is complete. */
static void advance(struct walk *walk, uint64_t distance)
{
    struct function_shape *shape = walk->shape;
    if (distance > 0 && walk->now.base == STACK_POINTER && walk->now.offset == 8 &&
        walk->location > walk->start && walk->location < shape->end &&
        shape->exit_count < UNWIND_MOST_EXITS)
        shape->exits[shape->exit_count++] = walk->location;
    walk->location += distance;
}

static void skip_operands(struct reader *code, const char *operands)
{
    code->failed |= !operands;
    for (; operands && *operands; operands++) {
        uint64_t number = read_number(code);
        if (*operands == 'b')
            take_bytes(code, number);
    }
}

static void step(struct walk *walk, struct reader *code)
{
    unsigned byte = read_fixed(code, 1);
    switch (byte >= CFA_ADVANCE ? byte & CFA_RESTORE : byte) {
    case CFA_ADVANCE:
        advance(walk, byte - CFA_ADVANCE);
        break;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        advance(walk, read_fixed(code, 1U << (byte - CFA_ADVANCE_1)));
        break;
    case CFA_SAVE:
        read_number(code);
        break;
    case CFA_RESTORE:
        break;
    case CFA_REMEMBER:
        code->failed |= walk->depth == MOST_REMEMBERED;
        if (!code->failed)
            walk->remembered[walk->depth++] = walk->now;
        break;
    case CFA_RESTORE_STATE:
        code->failed |= walk->depth == 0;
        if (!code->failed)
            walk->now = walk->remembered[--walk->depth];
        break;
    case CFA_DEFINE:
        walk->now.base = read_number(code);
        walk->now.offset = read_number(code);
        break;
    case CFA_DEFINE_REGISTER:
        walk->now.base = read_number(code);
        break;
    case CFA_DEFINE_OFFSET:
        walk->now.offset = read_number(code);
        break;
    case CFA_DEFINE_EXPRESSION:
        walk->now.base = NO_REGISTER;
        skip_operands(code, "b");
        break;
    default:
        skip_operands(code, other_operands[byte]);
    }
}

static bool run_instructions(struct walk *walk, struct reader code)
{
    while (code.at < code.end && !code.failed)
        step(walk, &code);
    return !code.failed;
}

/* Leaves the reader on the instructions of the common entry (CIE). Compilers for x86-64 all write
 * pointers in one way, and a table that does otherwise is refused. */
static bool read_common_entry(struct reader *entry)
{
    *entry = take_bytes(entry, read_fixed(entry, 4));
    if (read_fixed(entry, 4) != 0 || read_fixed(entry, 1) != 1)
        return false;
    struct reader letters =
        take_bytes(entry, strnlen((const char *)entry->at, entry->end - entry->at) + 1);
    if (read_fixed(&letters, 1) != 'z' || read_number(entry) != 1)
        return false;
    skip_operands(entry, "nn");
    struct reader data = take_bytes(entry, read_number(entry));
    /* The pointer encoding, R, comes after a personality routine and its table, if there are any.
     */
    return letters.end - letters.at >= 2 && letters.end[-2] == 'R' && !data.failed &&
           data.end > data.at && data.end[-1] == POINTER_IS_RELATIVE_32;
}

/* Leaves `entry` on the length of the function's code, and `common` on its common entry. */
static bool find_entry(struct unwind_table table, uint64_t start, struct reader *entry,
                       struct reader *common)
{
    struct reader all = {table.bytes, table.bytes + table.length, false};
    while (all.at < all.end) {
        *entry = take_bytes(&all, read_fixed(&all, 4));
        size_t position = (size_t)(entry->at - table.bytes);
        uint32_t back_to_common = read_fixed(entry, 4);
        int64_t distance = (int32_t)read_fixed(entry, 4);
        if (back_to_common && back_to_common <= position &&
            table.address + position + 4 + (uint64_t)distance == start) {
            *common = (struct reader){table.bytes + position - back_to_common, all.end, false};
            return true;
        }
    }
    return false;
}

uint64_t unwind_table_end(struct unwind_table table, uint64_t start)
{
    struct reader entry, common;
    return find_entry(table, start, &entry, &common) ? start + read_fixed(&entry, 4) : 0;
}

bool unwind_table_find(struct unwind_table table, uint64_t start, struct function_shape *shape)
{
    struct reader entry, common;
    if (!find_entry(table, start, &entry, &common))
        return false;
    *shape = (struct function_shape){.end = start + read_fixed(&entry, 4)};
    skip_operands(&entry, "b");
    struct walk walk = {.start = start, .location = start, .shape = shape};
    if (!read_common_entry(&common) || !run_instructions(&walk, common) ||
        !run_instructions(&walk, entry))
        return false;
    advance(&walk, 1);
    return true;
}
