/* Decodes a code object's co_linetable. */
#ifndef IMPORTTRACE_EBPF_LINE_TABLE_H
#define IMPORTTRACE_EBPF_LINE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct line_table {
    const uint8_t *bytes;
    size_t length; /* the start of the table is enough, if it reaches the instruction */
    int first_line;
    bool old_format; /* as in 3.10 */
};

/* The line of the code unit with this index, or 0 if it has none or the table does not say. */
int line_table_find(struct line_table table, uint32_t unit);

#endif
