#include "ebpf/python/line_table.h"

#include <limits.h>

enum {
    OLD_NO_LINE = -128,
    ENTRY_START = 0x80,
    FORM_ONE_LINE = 10, /* and the next two, for lines further on */
    FORM_NO_COLUMNS = 13,
    FORM_LONG = 14,
    FORM_NO_LINE = 15
};

static int checked(int64_t line)
{
    return line > 0 && line <= INT_MAX ? (int)line : 0;
}

/* Pairs of a number of bytes of code and a change of line. */
static int find_in_pairs(struct line_table table, uint32_t unit)
{
    int64_t line = table.first_line;
    uint64_t end = 0;
    for (size_t at = 0; at + 1 < table.length; at += 2) {
        int change = table.bytes[at + 1] - (table.bytes[at + 1] > INT8_MAX ? 256 : 0);
        if (change != OLD_NO_LINE)
            line += change;
        end += table.bytes[at];
        if (end > 2 * (uint64_t)unit)
            return change == OLD_NO_LINE ? 0 : checked(line);
    }
    return 0;
}

/* Six bits to a byte, the lowest first. The lowest bit of the whole is the sign. */
static bool add_varint(struct line_table table, size_t at, int64_t *line)
{
    int64_t value = 0;
    for (int shift = 0; at < table.length && shift <= 30; at++, shift += 6) {
        value |= (int64_t)(table.bytes[at] & 63) << shift;
        if (!(table.bytes[at] & 64)) {
            *line += value & 1 ? -(value >> 1) : value >> 1;
            return true;
        }
    }
    return false;
}

/* Only the first byte of an entry has its top bit set, so the columns need no decoding. */
static int find_in_entries(struct line_table table, uint32_t unit)
{
    int64_t line = table.first_line;
    uint64_t end = 0;
    for (size_t at = 0; at < table.length; at++) {
        if (!(table.bytes[at] & ENTRY_START))
            continue;
        int form = (table.bytes[at] >> 3) & 15;
        if (form == FORM_NO_COLUMNS || form == FORM_LONG) {
            if (!add_varint(table, at + 1, &line))
                return 0;
        } else if (form >= FORM_ONE_LINE && form != FORM_NO_LINE) {
            line += form - FORM_ONE_LINE;
        }
        end += (table.bytes[at] & 7U) + 1;
        if (end > unit)
            return form == FORM_NO_LINE ? 0 : checked(line);
    }
    return 0;
}

int line_table_find(struct line_table table, uint32_t unit)
{
    return table.old_format ? find_in_pairs(table, unit) : find_in_entries(table, unit);
}
