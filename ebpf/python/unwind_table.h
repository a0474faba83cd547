/* Reads .eh_frame, which even a stripped program keeps, to learn where functions end and return. */
#ifndef IMPORTTRACE_EBPF_UNWIND_TABLE_H
#define IMPORTTRACE_EBPF_UNWIND_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct unwind_table {
    const uint8_t *bytes;
    size_t length;
    uint64_t address;
};

enum {
    UNWIND_MOST_EXITS = 32
};

struct function_shape {
    uint64_t end;
    /* The instructions at which the stack has just been unwound to the return address. These are
     * certain to be whole instructions, which no search for the byte of `ret` could promise. */
    uint64_t exits[UNWIND_MOST_EXITS];
    size_t exit_count;
};

/* Where the function that starts at that address ends, or 0 if none does. */
uint64_t unwind_table_end(struct unwind_table table, uint64_t start);

/* For x86-64. False if no function starts at that address, or the table is beyond this reader. */
bool unwind_table_find(struct unwind_table table, uint64_t start, struct function_shape *shape);

#endif
