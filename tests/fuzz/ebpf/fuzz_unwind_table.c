/* Looks in the input, as an .eh_frame section, for a function near it. */
#include <stdlib.h>

#include "ebpf/python/unwind_table.h"

enum {
    TABLE_ADDRESS = 0x1000
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct unwind_table table = {data, size, TABLE_ADDRESS};
    for (uint64_t start = TABLE_ADDRESS - 192; start < TABLE_ADDRESS - 144; start++) {
        struct function_shape shape;
        if (!unwind_table_find(table, start, &shape))
            continue;
        for (size_t i = 0; i < shape.exit_count; i++)
            if (shape.exits[i] <= (i ? shape.exits[i - 1] : start) || shape.exits[i] >= shape.end)
                abort();
    }
    return 0;
}
